import type { ReactNode } from "react";
import { SETTINGS_PAGES } from "@/components/shell/pages";
import { PageHeader } from "@/components/ui/layout";
import { NavTabs } from "@/components/ui/nav-tabs";

/** On a wide screen the tabs stand in a column. */
const SIDE_TABS =
  "lg:-ml-2.5 lg:flex-col lg:gap-y-0.5 lg:*:rounded-md lg:*:border-b-0! lg:*:px-2.5 lg:*:py-1.5! lg:*:aria-[current]:bg-line/70";

export default function SettingsLayout({ children }: { children: ReactNode }) {
  return (
    <div className="grid grid-cols-1 items-start gap-x-12 gap-y-5 lg:grid-cols-[11rem_minmax(0,60rem)]">
      <div className="flex flex-col max-lg:border-b lg:sticky lg:top-6 lg:gap-4">
        <PageHeader title="Settings" />
        <NavTabs label="Settings" tabs={SETTINGS_PAGES} className={`-mb-px max-sm:gap-x-2.5 ${SIDE_TABS}`} />
      </div>
      <div className="flex min-w-0 flex-col gap-8 lg:pt-1">{children}</div>
    </div>
  );
}
