"use client";

import { type ReactNode, useState } from "react";
import { useApiMutation } from "@/components/ui/api";
import type { ApiPath } from "@/components/ui/api-types";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";

/** Asks first. `children` say what will follow. */
export function DeleteButton<Path extends string>({
  path,
  verb,
  what,
  children,
}: {
  path: ApiPath<"DELETE", Path>;
  verb: string;
  what: string;
  children: ReactNode;
}) {
  const [isOpen, setOpen] = useState(false);
  const remove = useApiMutation("DELETE", path, { onSuccess: () => setOpen(false) });
  return (
    <>
      <Button
        size="sm"
        variant="ghost"
        needs="admin"
        aria-label={`${verb} ${what}`}
        onClick={() => {
          remove.reset();
          setOpen(true);
        }}
      >
        {verb}
      </Button>
      <Confirm
        open={isOpen}
        onClose={() => setOpen(false)}
        title={`${verb} ${what}?`}
        confirmLabel={verb}
        danger
        onConfirm={remove.mutate}
        busy={remove.isPending}
        error={remove.error}
      >
        <p>{children}</p>
      </Confirm>
    </>
  );
}
