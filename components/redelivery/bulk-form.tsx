import { useState } from "react";
import { BulkProgress } from "@/components/bulk/bulk-progress";
import { useFilteredState } from "@/components/forwards/use-filtered-state";
import { useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { DialogActions } from "@/components/ui/dialog";
import { plural } from "@/components/ui/format";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import { BulkResendPreview, useBulkResendPreview } from "./bulk-resend-preview";
import { type BulkTargets, TargetCount, useTargets } from "./bulk-targets";

const VERBS = { redeliver: "Redeliver", resend: "Resend", poll: "Poll" };

export function BulkForm({ selection, filter, onClose }: BulkTargets & { onClose: () => void }) {
  const forwarding = useFilteredState();
  const [action, setAction] = useState<keyof typeof VERBS>(
    forwarding || filter.forwarding ? "resend" : "redeliver",
  );
  const { body, count, countError, sources } = useTargets({ selection, filter });
  const targets = { ...body, ...(action === "resend" && { forwarding }) };
  const preview = useBulkResendPreview(action === "resend" ? targets : undefined);
  const start = useApiMutation("POST", "/jobs/bulk");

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

  const isSample = preview.data && count !== undefined && preview.data.checked < count;
  const affected = action === "resend" && !isSample ? preview.data?.jobs : count;
  const providers = [...new Set(sources.map((source) => source.providerLabel))];
  const keyless = action === "resend" ? [] : sources.filter((source) => source.apiUrl && !source.hasApiKey);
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
  ] as const;

  return (
    <>
      <TargetCount selection={selection} filter={filter} count={count} />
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
      <ErrorNotice error={countError ?? preview.error ?? start.error} />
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
