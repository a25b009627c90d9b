import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { BulkProgress } from "@/components/bulk/bulk-progress";
import type { BulkFormProps } from "@/components/bulk/bulk-targets";
import { api, useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { DialogActions } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/form";
import { plural } from "@/components/ui/format";
import { ErrorNotice } from "@/components/ui/notice";
import { Loading } from "@/components/ui/states";
import { ErasePreview } from "./erase-preview";

const CONFIRMATION = "erase";

export function BulkEraseForm({ selection, filter, onClose }: BulkFormProps) {
  const jobs = selection.map(({ source, jobId }) => ({ source, jobId }));
  const hasTargets = jobs.length > 0 || Object.keys(filter).length > 0;
  const targets = jobs.length > 0 ? { jobs } : { filter };
  const { data: preview, error } = useQuery({
    queryKey: ["erase-preview", targets],
    queryFn: () => api("POST", "/jobs/bulk/erase-preview", targets),
    enabled: hasTargets,
    gcTime: 0,
    // What is confirmed must not change under the reader.
    staleTime: Number.POSITIVE_INFINITY,
  });
  const start = useApiMutation("POST", "/jobs/bulk");
  const [typed, setTyped] = useState("");

  if (start.data || !preview || preview.jobs + preview.deliveries === 0) {
    return (
      <>
        {start.data ? (
          <BulkProgress id={start.data.id} />
        ) : !hasTargets ? (
          <p>
            First choose what to erase. Tick some jobs, or set a filter such as <code>customer:acme</code> in
            the search box.
          </p>
        ) : preview ? (
          <p>Nothing matches, so there is nothing to erase.</p>
        ) : (
          !error && <Loading />
        )}
        <ErrorNotice error={error} />
        <DialogActions>
          <Button onClick={onClose}>{start.data ? "Done" : "Cancel"}</Button>
        </DialogActions>
      </>
    );
  }

  const isConfirmed = typed.trim().toLowerCase() === CONFIRMATION;
  return (
    <form
      className="flex flex-col gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        if (isConfirmed)
          start.mutate({ action: "erase", ...(preview.filter ? { filter: preview.filter } : targets) });
      }}
    >
      <ErasePreview preview={preview} isNarrowedByTime={Boolean(filter.from || filter.to)} />
      <Field label={`Type “${CONFIRMATION}” to confirm`} hint="This cannot be undone.">
        <Input
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          autoComplete="off"
          autoCapitalize="off"
        />
      </Field>
      <ErrorNotice error={start.error} />
      <DialogActions>
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" variant="danger" needs="admin" busy={start.isPending} disabled={!isConfirmed}>
          Erase{" "}
          {preview.jobs > 0
            ? plural(preview.jobs, "job")
            : plural(preview.deliveries, "delivery", "deliveries")}
        </Button>
      </DialogActions>
    </form>
  );
}
