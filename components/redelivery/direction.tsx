import type { ReactNode } from "react";

export function Direction({
  button,
  hint,
  children,
}: {
  button: ReactNode;
  hint: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className="flex flex-col gap-2">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        {button}
        <p className="min-w-0 flex-1 basis-52 text-muted text-xs">{hint}</p>
      </div>
      {children}
    </div>
  );
}
