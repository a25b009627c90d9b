"use client";

import { ChevronsUpDown } from "lucide-react";
import { ButtonLink } from "@/components/ui/button";
import { MENU_ITEM, Menu } from "@/components/ui/menu";
import { useTabs } from "@/components/ui/nav-tabs";
import { MAIN_PAGES } from "./pages";

/** The main navigation where its tabs do not fit. */
export function PageMenu() {
  const { shown, current } = useTabs(MAIN_PAGES);
  return (
    <nav aria-label="Main" className="md:hidden">
      <Menu
        align="start"
        trigger={
          <>
            {current?.label ?? "Pages"} <ChevronsUpDown className="text-muted" />
          </>
        }
      >
        {shown.map(({ label, href }) => (
          <ButtonLink
            key={href}
            {...MENU_ITEM}
            href={href}
            aria-current={href === current?.href ? "page" : undefined}
          >
            {label}
          </ButtonLink>
        ))}
      </Menu>
    </nav>
  );
}
