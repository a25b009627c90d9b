import clsx from "clsx";
import { Check } from "lucide-react";
import type { ReactNode } from "react";

interface StepProps {
  number: number;
  title: string;
  done?: boolean;
  children?: ReactNode;
}

export function Step({ number, title, done, children }: StepProps) {
  return (
    <li className="flex gap-3 p-4">
      <span
        className={clsx(
          "relative flex size-6 shrink-0 items-center justify-center rounded-full font-medium text-xs",
          done ? "bg-good-soft text-good" : "bg-subtle text-muted",
        )}
      >
        {done ? <Check strokeWidth={2.5} /> : number}
        {done && <span className="sr-only">Done</span>}
      </span>
      <div className="flex min-w-0 flex-1 flex-col gap-2">
        <h2 className="font-semibold leading-6">{title}</h2>
        {children}
      </div>
    </li>
  );
}
