import type { ReactNode } from "react";
import { SETTINGS_PAGES } from "@/components/shell/pages";
import { PageHeader } from "@/components/ui/layout";
import { NavTabs } from "@/components/ui/nav-tabs";

export default function SettingsLayout({ children }: { children: ReactNode }) {
  return (
    <>
      <div className="border-b">
        <PageHeader title="Settings" />
        <NavTabs label="Settings" tabs={SETTINGS_PAGES} className="-mb-px" />
      </div>
      <div className="flex flex-col gap-6">{children}</div>
    </>
  );
}
