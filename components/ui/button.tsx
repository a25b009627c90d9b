"use client";

import clsx from "clsx";
import { LoaderCircle } from "lucide-react";
import Link from "next/link";
import type { ComponentProps, MouseEvent } from "react";
import { useMay } from "./me";

const VARIANTS = {
  primary: "border-ink bg-ink text-surface shadow-xs hover:opacity-85",
  secondary: "border-line-strong bg-surface shadow-xs hover:bg-subtle",
  danger: "border-bad/40 bg-surface text-bad hover:bg-bad-soft",
  ghost: "border-transparent text-muted hover:bg-subtle hover:text-ink",
};

export interface Look {
  variant?: keyof typeof VARIANTS;
  size?: "sm" | "md";
  className?: string;
}

export function buttonClass({ variant = "secondary", size = "md", className }: Look = {}) {
  return clsx(
    "inline-flex shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md border font-medium",
    "disabled:cursor-not-allowed disabled:opacity-50 aria-busy:cursor-progress",
    size === "sm" ? "h-6.5 px-2 text-xs [&_.lucide]:size-3.5" : "h-8 px-2.5 text-dense",
    VARIANTS[variant],
    className,
  );
}

const REFUSALS = {
  operate: "Viewers cannot change anything. Ask an operator or an admin.",
  admin: "Only an admin can do this.",
};

interface ButtonProps extends Look, ComponentProps<"button"> {
  /** Shows a spinner and ignores clicks, but keeps the focus. */
  busy?: boolean;
  /** It changes something, so a member without this scope sees it disabled, with the reason. */
  needs?: keyof typeof REFUSALS;
}

export function Button({ variant, size, className, busy, needs, onClick, children, ...props }: ButtonProps) {
  const isAllowed = useMay(needs);

  function click(event: MouseEvent<HTMLButtonElement>) {
    // By its second half, a double click may be on another button: Resume for Pause, or one in a new dialog.
    const takesOneClick = needs || busy !== undefined || event.currentTarget.closest("dialog");
    if (busy || (event.detail > 1 && takesOneClick)) event.preventDefault();
    else onClick?.(event);
  }

  return (
    <button
      type="button"
      {...props}
      {...(needs && !isAllowed && { disabled: true, title: REFUSALS[needs] })}
      aria-busy={busy || undefined}
      onClick={click}
      className={buttonClass({ variant, size, className })}
    >
      {busy && <LoaderCircle className="animate-spin" />}
      {children}
    </button>
  );
}

export function ButtonLink({ variant, size, className, ...props }: Look & ComponentProps<typeof Link>) {
  return <Link prefetch={false} {...props} className={buttonClass({ variant, size, className })} />;
}
