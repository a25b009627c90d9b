"use client";

import clsx from "clsx";
import { LoaderCircle } from "lucide-react";
import Link from "next/link";
import type { ComponentProps } from "react";
import { useCanWrite } from "./can-write";

const VARIANTS = {
  primary: "border-ink bg-ink text-surface hover:opacity-85",
  secondary: "border-line-strong bg-surface hover:bg-subtle",
  danger: "border-bad/40 bg-surface text-bad hover:bg-bad-soft",
  ghost: "border-transparent text-muted hover:bg-subtle hover:text-ink",
};

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: "sm" | "md";
  className?: string;
}

export function buttonClass({ variant = "secondary", size = "md", className }: Look = {}) {
  return clsx(
    "inline-flex shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md border font-medium",
    "disabled:cursor-not-allowed disabled:opacity-50 aria-busy:cursor-progress",
    size === "sm" ? "h-6.5 px-2 text-xs [&_.lucide]:size-3.5" : "h-8 px-3",
    VARIANTS[variant],
    className,
  );
}

interface ButtonProps extends Look, ComponentProps<"button"> {
  /** Shows a spinner and ignores clicks, but keeps the focus. */
  busy?: boolean;
  /** It changes something, so a viewer sees it disabled, with the reason. */
  writes?: boolean;
}

export function Button({ variant, size, className, busy, writes, children, ...props }: ButtonProps) {
  const isForbidden = !useCanWrite() && writes;
  return (
    <button
      type="button"
      {...props}
      {...(isForbidden && { disabled: true, title: "Viewers cannot change anything. Ask an admin." })}
      {...(busy && { "aria-busy": true, onClick: (event) => event.preventDefault() })}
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
