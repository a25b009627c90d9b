import type { ReactNode } from "react";

/** A section's name, and the time that its figures cover. */
export function Titled({ name, period, children }: { name: string; period: string; children?: ReactNode }) {
  return (
    <span className="flex items-center">
      {name} <span className="ml-2.5 font-normal text-dense text-muted tracking-normal">{period}</span>
      {children}
    </span>
  );
}
