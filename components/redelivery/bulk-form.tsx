import { useState } from "react";
import { type BulkFormProps, SkippedSources, TargetCount, useTargets } from "@/components/bulk/bulk-targets";
import { StartRun } from "@/components/bulk/start-run";
import { useFilteredState } from "@/components/forwards/use-filtered-state";
import { BulkResendPreview, useBulkResendPreview } from "./bulk-resend-preview";

export function BulkRedeliverForm({ onClose, ...targets }: BulkFormProps) {
  const [action, setAction] = useState<"redeliver" | "poll">("redeliver");
  const { body, count, countError, sources } = useTargets(targets);
  const providers = [...new Set(sources.map((source) => source.providerLabel))];
  const keyless = sources.filter((source) => source.apiUrl && !source.hasApiKey);
  const choices = [
    [
      "redeliver",
      `Redeliver from ${providers.length === 1 ? providers[0] : "the providers"}`,
      "Asks the provider to send each webhook again. If it cannot, Landfall polls its API instead.",
    ],
    ["poll", "Poll instead", "Reads each job's state, model and cost from the provider's API."],
  ] as const;

  return (
    <StartRun
      request={{ action, ...body }}
      verb={action === "poll" ? "Poll" : "Redeliver"}
      count={count}
      error={countError}
      onClose={onClose}
    >
      <TargetCount {...targets} count={count} />
      <div role="radiogroup" aria-label="How to ask" className="flex flex-col gap-2">
        {choices.map(([value, label, hint]) => (
          <label
            key={value}
            className="flex cursor-pointer gap-2.5 rounded-md border p-2.5 has-checked:border-accent"
          >
            <input
              type="radio"
              name="action"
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
      <SkippedSources sources={keyless} tab="api">
        These sources have no API key, so their jobs are skipped:
      </SkippedSources>
    </StartRun>
  );
}

export function BulkResendForm({ onClose, ...targets }: BulkFormProps) {
  const forwarding = useFilteredState();
  const { body, count, countError } = useTargets(targets);
  const { data: preview, error } = useBulkResendPreview({ ...body, forwarding });
  const isSample = preview && count !== undefined && preview.checked < count;
  return (
    <StartRun
      request={{ action: "resend", ...body, forwarding }}
      verb="Resend"
      count={count && (isSample ? count : preview?.jobs)}
      error={countError ?? error}
      onClose={onClose}
    >
      <TargetCount {...targets} count={count} />
      <p className="text-muted">
        Sends {forwarding ? `only the ${forwarding} forwards` : "each finished job's outcome"} to your app
        again, with the same webhook-id.
      </p>
      {preview && <BulkResendPreview preview={preview} total={count ?? 0} forwarding={forwarding} />}
    </StartRun>
  );
}
