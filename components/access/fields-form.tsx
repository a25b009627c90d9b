"use client";

import type { ReactNode } from "react";

/** Hands over its named fields. The browser keeps their values, so a password manager can fill them at any time. */
export function FieldsForm<Name extends string>({
  names,
  onSubmit,
  children,
}: {
  names: readonly Name[];
  /** A box that is not ticked is blank. */
  onSubmit: (fields: Record<NoInfer<Name>, string>) => void;
  children: ReactNode;
}) {
  return (
    <form
      // Should it be sent before the scripts have loaded, a GET would put the password in the address.
      method="post"
      className="flex flex-col gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        const form = new FormData(event.currentTarget);
        onSubmit(
          Object.fromEntries(names.map((name) => [name, form.get(name) ?? ""])) as Record<Name, string>,
        );
      }}
    >
      {children}
    </form>
  );
}
