"use client";

import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { useMay } from "@/components/ui/me";
import { ErrorNotice } from "@/components/ui/notice";
import type { SourceChange, SourceView } from "@/lib/sources/schemas";
import { useUpdateSource } from "./use-sources";

interface SourceFormProps {
  source: SourceView;
  label: string;
  /** Only the fields that were edited, so that saving cannot undo someone else's change. */
  change: SourceChange;
  /** As for `ErrorNotice`. */
  fields?: Record<string, string>;
  onSaved: () => void;
  otherActions?: ReactNode;
  children: ReactNode;
}

export function SourceForm({
  source,
  label,
  change,
  fields,
  onSaved,
  otherActions,
  children,
}: SourceFormProps) {
  const update = useUpdateSource(source.slug);
  const isAdmin = useMay("admin");
  const isEdited = Object.values(change).some((value) => value !== undefined);
  return (
    <form
      className="flex flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        update.mutate(change, { onSuccess: onSaved });
      }}
    >
      <fieldset disabled={!isAdmin} className="contents">
        {children}
      </fieldset>
      <ErrorNotice error={update.error} fields={fields} />
      <div className="flex flex-wrap items-center gap-2">
        <Button
          type="submit"
          variant={isEdited ? "primary" : "secondary"}
          needs="admin"
          disabled={!isEdited}
          busy={update.isPending}
        >
          {label}
        </Button>
        {otherActions}
        <span role="status" className="flex items-center gap-1 text-good">
          {update.isSuccess && !isEdited && (
            <>
              <Check /> Saved
            </>
          )}
        </span>
      </div>
    </form>
  );
}
