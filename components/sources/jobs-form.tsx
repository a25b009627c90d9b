"use client";

import { useStore } from "@/components/files/copying-notice";
import { Checkbox, Field, Input, Select } from "@/components/ui/form";
import { TextLink } from "@/components/ui/text-link";
import { useDraft } from "@/components/ui/use-draft";
import type { ProviderView, SourceView } from "@/lib/sources/schemas";
import { SourceForm } from "./source-form";

/** How the source treats its jobs' metadata and files, and jobs that expire or stay silent. */
export function JobsForm({ source, provider }: { source: SourceView; provider: ProviderView }) {
  const draft = useDraft({
    expiredAs: source.expiredAs,
    copyFiles: source.copyFiles,
    urlMetadata: source.urlMetadata,
    minutes: String(Number((source.overdueAfterSeconds / 60).toFixed(2))),
  });
  const { expiredAs, copyFiles, urlMetadata, minutes } = draft.changes;
  const isOff = useStore().data?.store === null;
  return (
    <SourceForm
      source={source}
      label="Save job settings"
      change={{
        expiredAs,
        copyFiles,
        urlMetadata,
        overdueAfterSeconds: minutes === undefined ? undefined : Math.round(Number(minutes) * 60),
      }}
      fields={{ overdueAfterSeconds: "The overdue time" }}
      onSaved={draft.clear}
    >
      <div>
        <Checkbox
          label="Take metadata from the webhook URL"
          checked={draft.values.urlMetadata}
          onChange={(event) => draft.set("urlMetadata", event.target.checked)}
        />
        <p className="pl-6 text-muted text-xs">
          A query such as ?customer=acme labels the job. Everyone on the team can read it. Keys that look like
          credentials are left out.
        </p>
      </div>
      <div>
        <Checkbox
          label="Copy each job's files"
          checked={draft.values.copyFiles}
          onChange={(event) => draft.set("copyFiles", event.target.checked)}
        />
        <p className="pl-6 text-muted text-xs">
          {isOff ? (
            "Nothing is copied while LANDFALL_FILES is off."
          ) : (
            <>
              Without a copy, a file is gone once the provider's link expires. For past jobs, use Copy files
              on <TextLink href={`/jobs?source=${source.slug}`}>this source's jobs</TextLink>.
            </>
          )}
        </p>
      </div>
      {provider.hasExpiry && (
        <Field label="An expired job counts as">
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
        hint={`How long Landfall waits for an unfinished job${provider.defaultApiUrl ? ` before it asks ${provider.label}` : ""}.`}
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
