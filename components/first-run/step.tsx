import clsx from "clsx";
import { Check } from "lucide-react";
import type { ReactNode } from "react";

/** Numbers the `Step`s inside it. */
export const Steps = ({ children }: { children: ReactNode }) => (
  <ol className="min-w-0 [counter-reset:step]">{children}</ol>
);

export function Step({ title, done, children }: { title: string; done?: boolean; children?: ReactNode }) {
  return (
    <li className="group/step flex gap-3 [counter-increment:step] sm:gap-4">
      <div className="flex flex-col items-center">
        <span
          className={clsx(
            "relative flex size-6 shrink-0 items-center justify-center rounded-full font-medium text-xs",
            done
              ? "bg-good-soft text-good"
              : "border border-line-strong bg-surface before:content-[counter(step)]",
          )}
        >
          {done && <Check className="size-3.5 stroke-[2.5]" />}
          {done && <span className="sr-only">Done</span>}
        </span>
        <span className="my-1 flex-1 border-l group-last/step:hidden" />
      </div>
      <div className="flex min-w-0 flex-1 flex-col gap-2 pb-7 text-dense group-last/step:pb-0">
        <h2 className="font-semibold text-sm/6 tracking-tight">{title}</h2>
        {children}
      </div>
    </li>
  );
}
