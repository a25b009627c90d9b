"use client";

import clsx from "clsx";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { useMay } from "./me";

interface Tab {
  label: string;
  href: string;
  /** The path under which this tab is current, where that is not `href`. */
  section?: string;
  /** It is left out for other members. */
  adminsOnly?: boolean;
}

export function NavTabs({ label, tabs, className }: { label: string; tabs: Tab[]; className?: string }) {
  const pathname = usePathname();
  const isAdmin = useMay("admin");
  const shown = tabs.filter(({ adminsOnly }) => isAdmin || !adminsOnly);
  return (
    <nav
      aria-label={label}
      className={clsx("flex gap-x-3 overflow-x-auto max-sm:text-xs sm:gap-x-5", className)}
    >
      {shown.map(({ label, href, section = href }) => (
        <Link
          key={href}
          href={href}
          prefetch={false}
          aria-current={pathname === section || pathname.startsWith(`${section}/`) ? "page" : undefined}
          className="whitespace-nowrap border-transparent border-b-2 py-2.5 font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:border-ink aria-[current]:text-ink md:py-3.5"
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
