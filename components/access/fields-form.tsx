"use client";

import type { ReactNode } from "react";

/** Hands over its named fields. The browser keeps their values, so a password manager can fill them at any time. */
export function FieldsForm({
  onSubmit,
  children,
}: {
  onSubmit: (fields: Record<string, unknown>) => void;
  children: ReactNode;
}) {
  return (
    <form
      // Should it be sent before the scripts have loaded, a GET would put the password in the address.
      method="post"
      className="flex flex-col gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(Object.fromEntries(new FormData(event.currentTarget)));
      }}
    >
      {children}
    </form>
  );
}
