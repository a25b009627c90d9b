import { type ReactNode, useState } from "react";
import { BulkProgress } from "@/components/bulk/bulk-progress";
import { useFilteredState } from "@/components/forwards/use-filtered-state";
import { useApiMutation } from "@/components/ui/api";
import type { BodyOf } from "@/components/ui/api-types";
import { Button } from "@/components/ui/button";
import { DialogActions } from "@/components/ui/dialog";
import { plural } from "@/components/ui/format";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import { sourcePath } from "@/lib/sources/paths";
import { BulkResendPreview, useBulkResendPreview } from "./bulk-resend-preview";
import { type BulkTargets, TargetCount, useTargets } from "./bulk-targets";

type FormProps = BulkTargets & { onClose: () => void };

interface RunProps {
  request: BodyOf<"POST", "/jobs/bulk">;
  verb: string;
  /** How many jobs it would act on, once that is known. */
  count: number | undefined;
  error: Error | null;
  onClose: () => void;
  children: ReactNode;
}

/** Says what will happen, and once it is started, how it is going. */
function Run({ request, verb, count, error, onClose, children }: RunProps) {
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
  return (
    <>
      {children}
      <ErrorNotice error={error ?? start.error} />
      <DialogActions>
        <Button onClick={onClose}>Cancel</Button>
        <Button
          variant="primary"
          busy={start.isPending}
          disabled={!count}
          onClick={() => start.mutate(request)}
        >
          {verb} {count !== undefined && plural(count, "job")}
        </Button>
      </DialogActions>
    </>
  );
}

export function BulkRedeliverForm({ onClose, ...targets }: FormProps) {
  const [action, setAction] = useState<"redeliver" | "poll">("redeliver");
  const { body, count, countError, sources } = useTargets(targets);
  const providers = [...new Set(sources.map((source) => source.providerLabel))];
  const keyless = sources.filter((source) => source.apiUrl && !source.hasApiKey);
  const choices = [
    [
      "redeliver",
      `Redeliver from ${providers.length === 1 ? providers[0] : "the providers"}`,
      "Asks for each webhook again. A provider that cannot send it again is polled.",
    ],
    ["poll", "Poll instead", "Reads each job's state, model and cost from the provider's API."],
  ] as const;

  return (
    <Run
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
      {keyless.length > 0 && (
        <Notice tone="warn">
          These sources have no API key, so their jobs are skipped:{" "}
          {keyless.map(({ slug }) => (
            <TextLink key={slug} href={sourcePath(slug, "api")} className="mr-2">
              {slug}
            </TextLink>
          ))}
        </Notice>
      )}
    </Run>
  );
}

export function BulkResendForm({ onClose, ...targets }: FormProps) {
  const forwarding = useFilteredState();
  const { body, count, countError } = useTargets(targets);
  const { data: preview, error } = useBulkResendPreview({ ...body, forwarding });
  const isSample = preview && count !== undefined && preview.checked < count;
  return (
    <Run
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
    </Run>
  );
}
