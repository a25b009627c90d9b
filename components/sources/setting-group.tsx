import type { ReactNode } from "react";

interface SettingGroupProps {
  title: string;
  description?: ReactNode;
  children: ReactNode;
}

/** Settings that belong together, with their heading beside them on a wide screen. */
export function SettingGroup({ title, description, children }: SettingGroupProps) {
  return (
    <section className="grid grid-cols-1 gap-x-12 gap-y-3 pt-2 pb-4 lg:grid-cols-[15rem_minmax(0,42rem)] [section+&]:border-t [section+&]:pt-7">
      <div>
        <h2 className="font-semibold tracking-tight">{title}</h2>
        {description && <p className="mt-0.5 text-dense text-muted">{description}</p>}
      </div>
      <div className="flex min-w-0 flex-col gap-3 text-dense">{children}</div>
    </section>
  );
}
