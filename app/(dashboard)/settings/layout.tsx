import type { ReactNode } from "react";
import { PageHeader } from "@/components/ui/layout";
import { NavTabs } from "@/components/ui/nav-tabs";

const TABS = [
  { label: "Team", href: "/settings/team", adminsOnly: true },
  { label: "API tokens", href: "/settings/tokens", adminsOnly: true },
  { label: "Alerts", href: "/settings/alerts" },
  { label: "Prices", href: "/settings/prices" },
  { label: "Retention", href: "/settings/retention" },
  { label: "Audit trail", href: "/settings/audit", adminsOnly: true },
];

export default function SettingsLayout({ children }: { children: ReactNode }) {
  return (
    <>
      <div className="border-b">
        <PageHeader title="Settings" />
        <NavTabs label="Settings" tabs={TABS} className="-mb-px" />
      </div>
      <div className="flex flex-col gap-6">{children}</div>
    </>
  );
}
