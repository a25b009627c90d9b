import Link from "next/link";
import type { ReactNode } from "react";
import { NavTabs } from "@/components/ui/nav-tabs";
import { Logo } from "./logo";

const PAGES = [
  { label: "Overview", href: "/" },
  { label: "Jobs", href: "/jobs" },
  { label: "Usage", href: "/usage" },
  { label: "Rejected", href: "/rejected" },
  { label: "Sources", href: "/sources" },
  { label: "Destinations", href: "/destinations" },
  { label: "Settings", href: "/settings" },
];

interface ShellProps {
  /** At the end of the top bar. */
  account?: ReactNode;
  /** Under the top bar, on every page. */
  banner?: ReactNode;
  children: ReactNode;
}

export function Shell({ account, banner, children }: ShellProps) {
  return (
    <>
      <header className="border-b bg-surface">
        <a href="#content" className="link sr-only focus:not-sr-only">
          Skip to the content
        </a>
        <div className="mx-auto flex max-w-360 flex-wrap items-center gap-x-6 px-4 sm:px-6">
          <Link href="/" prefetch={false} className="py-3">
            <Logo />
          </Link>
          <NavTabs
            label="Main"
            tabs={PAGES}
            className="-mb-px max-md:order-last max-md:w-full max-md:flex-wrap"
          />
          <div className="ml-auto">{account}</div>
        </div>
        {banner}
      </header>
      <main id="content" className="mx-auto flex max-w-360 flex-col gap-4 px-4 py-5 sm:px-6">
        {children}
      </main>
    </>
  );
}
