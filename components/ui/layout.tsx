import clsx from "clsx";
import { ChevronLeft } from "lucide-react";
import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";

interface Heading {
  title: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
}

function HeadingRow({ description, actions, children }: Omit<Heading, "title"> & { children: ReactNode }) {
  return (
    <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
      <div className="wrap-anywhere min-w-0">
        {children}
        {description && <div className="mt-0.5 max-w-3xl text-dense text-muted">{description}</div>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}

/** `back` is the list that this page's subject belongs to. */
export function PageHeader({ title, back, ...rest }: Heading & { back?: { label: string; href: string } }) {
  return (
    <div className="flex flex-col gap-1">
      {back && (
        <Link
          prefetch={false}
          href={back.href}
          className="-ml-1 flex min-h-6 w-fit items-center text-dense text-muted hover:text-ink"
        >
          <ChevronLeft /> {back.label}
        </Link>
      )}
      <HeadingRow {...rest}>
        <h1 className="font-semibold text-xl tracking-tight">{title}</h1>
      </HeadingRow>
    </div>
  );
}

/** A bordered surface. `flush` leaves out the padding, for a table or a list. */
export function Card({ flush, className, ...props }: ComponentProps<"div"> & { flush?: boolean }) {
  return (
    <div
      {...props}
      className={clsx(
        "min-w-0 rounded-lg border bg-surface shadow-xs",
        flush ? "overflow-hidden" : "p-4",
        className,
      )}
    />
  );
}

export function Section({
  title,
  className,
  children,
  ...rest
}: Heading & { className?: string; children: ReactNode }) {
  return (
    <section className={clsx("flex min-w-0 flex-col gap-2.5", className)}>
      <HeadingRow {...rest}>
        <h2 className="font-semibold tracking-tight">{title}</h2>
      </HeadingRow>
      {children}
    </section>
  );
}

/** Names and values in two columns; its children are `Fact`s. */
export function Facts({ children }: { children: ReactNode }) {
  return <dl className="grid grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-6 gap-y-1.5">{children}</dl>;
}

export function Fact({ name, children }: { name: ReactNode; children: ReactNode }) {
  return (
    <>
      <dt className="text-muted">{name}</dt>
      <dd className="wrap-anywhere">{children}</dd>
    </>
  );
}
