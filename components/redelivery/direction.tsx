import type { ReactNode } from "react";

interface DirectionProps {
  button: ReactNode;
  /** What the button will do, or why it cannot. */
  hint: ReactNode;
  children?: ReactNode;
}

export function Direction({ button, hint, children }: DirectionProps) {
  return (
    <div className="flex flex-col gap-2 text-dense">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <p className="wrap-anywhere min-w-0 flex-1 basis-52 text-muted">{hint}</p>
        {button}
      </div>
      {children}
    </div>
  );
}
