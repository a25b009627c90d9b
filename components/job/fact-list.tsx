import clsx from "clsx";
import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";

/** One column beside the story or on a phone, and two in the list's panel. */
export function FactList({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="flex flex-col gap-2">
      <h2 className="font-semibold tracking-tight">{title}</h2>
      <dl className="grid @4xl:grid-cols-1 @xl:grid-cols-2 grid-cols-1 gap-x-8 gap-y-2 text-dense">
        {children}
      </dl>
    </section>
  );
}

export function Fact({ name, isWide, children }: { name: ReactNode; isWide?: boolean; children: ReactNode }) {
  return (
    <div
      className={clsx(
        "wrap-anywhere flex items-baseline gap-x-3 leading-5",
        isWide && "col-span-full flex-col",
      )}
    >
      <dt className={clsx("shrink-0 text-muted", !isWide && "w-24")}>{name}</dt>
      <dd className="w-full min-w-0">{children}</dd>
    </div>
  );
}

export function FactLink(props: ComponentProps<typeof Link>) {
  return (
    <Link
      prefetch={false}
      {...props}
      className="underline decoration-line-strong underline-offset-3 hover:decoration-muted"
    />
  );
}
