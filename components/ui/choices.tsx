import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";
import { Button } from "@/components/ui/button";

/** A row of `Choice` buttons, of which one is chosen. */
export function Choices({
  label,
  className,
  children,
}: {
  label: string;
  className?: string;
  children: ReactNode;
}) {
  return (
    <fieldset
      aria-label={label}
      className={clsx("flex min-h-8 min-w-0 items-center rounded-md border bg-subtle p-0.5", className)}
    >
      {children}
    </fieldset>
  );
}

export function Choice({ isChosen, ...props }: { isChosen: boolean } & ComponentProps<typeof Button>) {
  return <Button size="sm" variant={isChosen ? "secondary" : "ghost"} aria-pressed={isChosen} {...props} />;
}
