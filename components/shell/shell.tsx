import Link from "next/link";
import type { ReactNode } from "react";
import { AccountMenu } from "@/components/access/account-menu";
import { BulkBar } from "@/components/bulk/bulk-bar";
import { PaletteButton } from "@/components/palette/palette-button";
import { NavTabs } from "@/components/ui/nav-tabs";
import { Logo } from "./logo";
import { PageMenu } from "./page-menu";
import { MAIN_PAGES } from "./pages";

export function Shell({ children }: { children: ReactNode }) {
  return (
    <>
      <header className="border-b bg-surface">
        <a href="#content" className="link sr-only focus:not-sr-only">
          Skip to the content
        </a>
        <div className="mx-auto flex h-12 max-w-360 items-center gap-x-3 px-4 sm:px-6 md:gap-x-7">
          <Link href="/" prefetch={false}>
            <Logo />
          </Link>
          <NavTabs
            label="Main"
            tabs={MAIN_PAGES}
            className="-mb-px flex-nowrap! self-stretch max-md:hidden"
          />
          <PageMenu />
          <div className="ml-auto flex items-center gap-1">
            <PaletteButton />
            <AccountMenu />
          </div>
        </div>
        <BulkBar />
      </header>
      <main id="content" className="mx-auto flex max-w-360 flex-col gap-4 px-4 pt-6 pb-12 sm:px-6">
        {children}
      </main>
    </>
  );
}
