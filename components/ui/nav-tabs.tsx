"use client";

import clsx from "clsx";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { useMay } from "./me";

export interface Tab {
  label: string;
  href: string;
  /** It is left out for other members. */
  adminsOnly?: boolean;
}

/** The tabs that this member may see, and of those the one nearest to the present page. */
export function useTabs(tabs: Tab[]) {
  const pathname = usePathname();
  const isAdmin = useMay("admin");
  const shown = tabs.filter(({ adminsOnly }) => isAdmin || !adminsOnly);
  const current = shown.findLast(({ href }) => pathname === href || pathname.startsWith(`${href}/`));
  return { shown, current };
}

interface NavTabsProps {
  label: string;
  tabs: Tab[];
  /** The open tab, where the page's path does not tell. */
  currentHref?: string;
  className?: string;
}

export function NavTabs({ label, tabs, currentHref, className }: NavTabsProps) {
  const { shown, current } = useTabs(tabs);
  return (
    <nav aria-label={label} className={clsx("flex flex-wrap gap-x-4 text-dense sm:gap-x-5", className)}>
      {shown.map(({ label, href }) => (
        <Link
          key={href}
          href={href}
          prefetch={false}
          aria-current={href === (currentHref ?? current?.href) ? "page" : undefined}
          className="flex items-center whitespace-nowrap border-transparent border-b-2 py-2.5 font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:border-ink aria-[current]:text-ink"
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
