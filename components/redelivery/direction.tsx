import type { ReactNode } from "react";
import { useMay } from "@/components/ui/me";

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

/** A disabled button gives its reason only to a mouse. */
export function ViewerNote() {
  return (
    !useMay("operate") && <p className="text-dense text-muted">Only an operator or an admin can do this.</p>
  );
}
