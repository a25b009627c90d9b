"use client";

import { Field, Input, Select } from "@/components/ui/form";
import { useDraft } from "@/components/ui/use-draft";
import type { ProviderView, SourceView } from "@/lib/sources/schemas";
import { SourceForm } from "./source-form";

/** How the source treats jobs that expire or stay silent. */
export function JobsForm({ source, provider }: { source: SourceView; provider: ProviderView }) {
  const draft = useDraft({
    expiredAs: source.expiredAs,
    minutes: String(Number((source.overdueAfterSeconds / 60).toFixed(2))),
  });
  const { expiredAs, minutes } = draft.changes;
  return (
    <SourceForm
      source={source}
      label="Save job settings"
      change={{
        expiredAs,
        overdueAfterSeconds: minutes === undefined ? undefined : Math.round(Number(minutes) * 60),
      }}
      onSaved={draft.clear}
    >
      {provider.hasExpiry && (
        <Field label="An expired job counts as" hint="A change affects later events only.">
          <Select
            value={draft.values.expiredAs}
            onChange={(event) => draft.set("expiredAs", event.target.value as SourceView["expiredAs"])}
            className="w-40"
          >
            <option>failed</option>
            <option>canceled</option>
          </Select>
        </Field>
      )}
      <Field
        label="Overdue after (minutes)"
        hint={`A job that is expected, or seen in progress, is overdue after this long${provider.defaultApiUrl ? ", and is then polled" : ""}.`}
      >
        <Input
          type="number"
          required
          min={0.01}
          max={10_080}
          step="any"
          value={draft.values.minutes}
          onChange={(event) => draft.set("minutes", event.target.value)}
          className="w-40"
        />
      </Field>
    </SourceForm>
  );
}
