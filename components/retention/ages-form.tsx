"use client";

import { type ReactNode, useState } from "react";
import { useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/form";
import { plural } from "@/components/ui/format";
import { Card } from "@/components/ui/layout";
import { useMay } from "@/components/ui/me";
import { ErrorNotice } from "@/components/ui/notice";
import { useDraft } from "@/components/ui/use-draft";
import type { Ages } from "@/lib/retention/schemas";
import { shortenedAges } from "@/lib/retention/shortened";

const AGES = [
  {
    name: "bodyDays",
    label: "Days to keep bodies",
    hint: "Deletes raw webhook bodies, their URL queries and prompts. Jobs keep their outcome, outputs, error, metadata and cost. Rejected deliveries are deleted too, so they can no longer be recovered.",
    loses: "Bodies, prompts and rejected deliveries older than",
  },
  {
    name: "jobDays",
    label: "Days to keep jobs",
    hint: "Counted from the job's last update. Its deliveries, forwards and files are deleted with it, and it no longer counts in statistics.",
    loses: "Jobs, with their files, and deliveries older than",
  },
  {
    name: "fileDays",
    label: "Days to keep files",
    hint: "Counted from when the file was copied. The job stays, but the file's link stops working.",
    loses: "Files older than",
  },
] as const;

const FIELDS = Object.fromEntries(AGES.map(({ name, label }) => [name, label]));

/** `children` say how far the deleting has come. */
export function AgesForm({ saved, children }: { saved: Ages; children: ReactNode }) {
  const canWrite = useMay("admin");
  const draft = useDraft({
    bodyDays: String(saved.bodyDays ?? ""),
    jobDays: String(saved.jobDays ?? ""),
    fileDays: String(saved.fileDays ?? ""),
  });
  const [isConfirming, setConfirming] = useState(false);
  const save = useApiMutation("PATCH", "/retention", {
    onSuccess: () => setConfirming(false),
  });

  const change: Partial<Ages> = Object.fromEntries(
    Object.entries(draft.changes).map(([name, text]) => [name, text ? Number(text) : null]),
  );
  const { isChanged } = draft;
  const mayShorten = shortenedAges(saved, change);
  const losses = AGES.filter(({ name }) => mayShorten.includes(name)).map(
    ({ name, loses }) => `${loses} ${plural(change[name] ?? 0, "day")}`,
  );
  // Someone may have lengthened an age since `saved` was read. The refusal has it read again.
  const isOutdated = save.error?.code === "conflict";
  const submit = () =>
    save.mutate(
      { ...change, mayShorten },
      { onSuccess: draft.clear, onError: ({ code }) => code === "conflict" && setConfirming(true) },
    );
  const error = isOutdated ? null : save.error;

  return (
    <Card>
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          if (losses.length > 0) setConfirming(true);
          else submit();
        }}
      >
        {AGES.map(({ name, label, hint }) => (
          <Field
            key={name}
            label={label}
            hint={hint}
            className="border-b pb-4 sm:grid sm:grid-cols-[minmax(0,36rem)_auto] sm:justify-between sm:gap-x-8"
          >
            <Input
              type="number"
              min={1}
              max={36_500}
              placeholder="Forever"
              className="row-span-2 w-32 sm:self-center"
              disabled={!canWrite}
              value={draft.values[name]}
              onChange={(event) => draft.set(name, event.target.value)}
            />
          </Field>
        ))}
        {!isConfirming && <ErrorNotice error={error} fields={FIELDS} />}
        <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
          <Button
            type="submit"
            variant={isChanged ? "primary" : "secondary"}
            needs="admin"
            disabled={!isChanged}
            busy={save.isPending}
          >
            Save
          </Button>
          <span role="status" className="text-muted">
            {save.isSuccess && !isChanged && "Saved."}
          </span>
          {children}
        </div>
      </form>
      <Confirm
        open={isConfirming}
        onClose={() => {
          setConfirming(false);
          save.reset();
        }}
        title="Start deleting?"
        confirmLabel="Save and delete"
        danger
        onConfirm={submit}
        busy={save.isPending}
        error={error}
      >
        {isOutdated && (
          <p className="font-medium">
            Someone has just chosen to keep these for longer. Saving would shorten that.
          </p>
        )}
        <p>From now on these are deleted, starting within a minute. Only a backup can bring them back.</p>
        <ul className="list-disc pl-5">
          {losses.map((loss) => (
            <li key={loss}>{loss}</li>
          ))}
        </ul>
      </Confirm>
    </Card>
  );
}
