"use client";

import clsx from "clsx";
import { type ComponentProps, createContext, type ReactNode, use, useId } from "react";

const CONTROL =
  "min-w-0 max-w-full rounded-md border border-line-strong bg-surface px-2.5 text-dense shadow-xs placeholder:text-muted disabled:bg-subtle disabled:text-muted aria-invalid:border-bad";

/** Ties the control inside a field to that field's label, hint and error. */
const FieldControl = createContext<{ id?: string; "aria-describedby"?: string; "aria-invalid"?: boolean }>(
  {},
);

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: ReactNode;
  className?: string;
  /** One Input, Select or Textarea, with whatever goes beside it. */
  children: ReactNode;
}

export function Field({ label, hint, error, className, children }: FieldProps) {
  const id = useId();
  return (
    <div className={clsx("flex min-w-0 flex-col gap-1", className)}>
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      <FieldControl value={{ id, "aria-describedby": `${id}-notes`, "aria-invalid": Boolean(error) }}>
        {children}
      </FieldControl>
      <div id={`${id}-notes`} className="text-muted text-xs empty:hidden">
        {hint && <p>{hint}</p>}
        {error && (
          <p role="alert" className="text-bad">
            {error}
          </p>
        )}
      </div>
    </div>
  );
}

export function Input({ className, ...props }: ComponentProps<"input">) {
  return (
    <input spellCheck={false} {...use(FieldControl)} {...props} className={clsx(CONTROL, "h-8", className)} />
  );
}

export function Select({ className, ...props }: ComponentProps<"select">) {
  return <select {...use(FieldControl)} {...props} className={clsx(CONTROL, "h-8 pr-7", className)} />;
}

export function Textarea({ className, ...props }: ComponentProps<"textarea">) {
  return (
    <textarea
      spellCheck={false}
      rows={4}
      {...use(FieldControl)}
      {...props}
      className={clsx(CONTROL, "py-1.5", className)}
    />
  );
}

export function Checkbox({ label, className, ...props }: ComponentProps<"input"> & { label: ReactNode }) {
  return (
    <label className={clsx("flex min-h-6 items-center gap-2", className)}>
      <input type="checkbox" {...props} className="size-4 shrink-0" />
      <span className="min-w-0">{label}</span>
    </label>
  );
}
