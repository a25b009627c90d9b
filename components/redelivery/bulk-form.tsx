import { useState } from "react";
import { BulkProgress } from "@/components/bulk/bulk-progress";
import { useFilteredState } from "@/components/forwards/use-filtered-state";
import type { JobFilterState } from "@/components/jobs/use-job-filter";
import { useSources } from "@/components/sources/use-sources";
import { apiPath, useApi, useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { DialogActions } from "@/components/ui/dialog";
import { plural } from "@/components/ui/format";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import type { JobsBulk } from "@/lib/redelivery/schemas";
import type { SourceView } from "@/lib/sources/schemas";
import { BulkResendPreview, useBulkResendPreview } from "./bulk-resend-preview";

export interface BulkTargets {
  selection: { source: string; jobId: string }[];
  filter: JobFilterState["pinned"];
}

const VERBS = { redeliver: "Redeliver", resend: "Resend", poll: "Poll", copy: "Copy the files of" };

function useSourcesOf({ selection, filter }: BulkTargets): SourceView[] {
  const sources = useSources().data?.data ?? [];
  const slugs =
    selection.length > 0 ? selection.map((job) => job.source) : String(filter.source ?? "").split(",");
  // Without a choice of sources, those that were never used are not worth a mention.
  return sources.filter(({ slug, connected }) => (slugs.some(Boolean) ? slugs.includes(slug) : connected));
}

export function BulkForm({ selection, filter, onClose }: BulkTargets & { onClose: () => void }) {
  const forwarding = useFilteredState();
  const [action, setAction] = useState<JobsBulk["action"]>(
    forwarding || filter.forwarding ? "resend" : filter.files ? "copy" : "redeliver",
  );
  const targets = {
    ...(selection.length > 0
      ? { jobs: selection.map(({ source, jobId }) => ({ source, jobId })) }
      : { filter }),
    ...(action === "resend" && { forwarding }),
  };
  const preview = useBulkResendPreview(action === "resend" ? targets : undefined);
  const counted = useApi(selection.length > 0 ? null : apiPath("/jobs/count", filter));
  const start = useApiMutation("POST", "/jobs/bulk");
  const sources = useSourcesOf({ selection, filter });

  if (start.data) {
    return (
      <>
        <BulkProgress id={start.data.id} />
        <DialogActions>
          <Button onClick={onClose}>Done</Button>
        </DialogActions>
      </>
    );
  }

  const count = selection.length || (counted.isFetching ? undefined : counted.data?.count);
  const isSample = preview.data && count !== undefined && preview.data.checked < count;
  const affected = action === "resend" && !isSample ? preview.data?.jobs : count;
  const providers = [...new Set(sources.map((source) => source.providerLabel))];
  const keyless =
    action === "resend" || action === "copy"
      ? []
      : sources.filter((source) => source.apiUrl && !source.hasApiKey);
  const choices = [
    [
      "redeliver",
      `Redeliver from ${providers.length === 1 ? providers[0] : "the providers"}`,
      "Asks for each webhook again, or polls where that is not offered.",
    ],
    [
      "resend",
      "Resend to your app",
      `Sends ${forwarding ? `only the ${forwarding} forwards` : "each finished job's outcome"} again, under the same webhook-id.`,
    ],
    ["poll", "Poll instead", "Reads each job's state, model and cost from the provider's API."],
    ["copy", "Copy files", "Copies outputs that have no file yet, and tries lost ones again."],
  ] as const;

  return (
    <>
      <p role="status">
        {count === undefined ? (
          "Counting…"
        ) : (
          <strong className="font-semibold">{plural(count, "job")}</strong>
        )}
        {count !== undefined &&
          (selection.length > 0
            ? " selected."
            : Object.keys(filter).length > 0
              ? " in this filter."
              : " in all: no filter is set.")}
      </p>
      <div role="radiogroup" aria-label="Direction" className="flex flex-col gap-2">
        {choices.map(([value, label, hint]) => (
          <label
            key={value}
            className="flex cursor-pointer gap-2.5 rounded-md border p-2.5 has-checked:border-accent"
          >
            <input
              type="radio"
              name="direction"
              checked={action === value}
              onChange={() => setAction(value)}
              className="mt-0.5 size-4 shrink-0"
            />
            <span>
              <span className="block font-medium">{label}</span>
              <span className="text-muted text-xs">{hint}</span>
            </span>
          </label>
        ))}
      </div>
      {keyless.length > 0 && (
        <Notice tone="warn">
          Jobs of a source with no API key are passed over:{" "}
          {keyless.map(({ slug }) => (
            <TextLink key={slug} href={`/sources/${slug}#api-key`} className="mr-2">
              {slug}
            </TextLink>
          ))}
        </Notice>
      )}
      {preview.data && (
        <BulkResendPreview preview={preview.data} total={count ?? 0} forwarding={forwarding} />
      )}
      <ErrorNotice error={counted.error ?? preview.error ?? start.error} />
      <DialogActions>
        <Button onClick={onClose}>Cancel</Button>
        <Button
          variant="primary"
          busy={start.isPending}
          disabled={!count || !affected}
          onClick={() => start.mutate({ action, ...targets })}
        >
          {VERBS[action]} {affected !== undefined && plural(affected, "job")}
        </Button>
      </DialogActions>
    </>
  );
}
