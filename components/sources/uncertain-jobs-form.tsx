"use client";

import { Field, Select } from "@/components/ui/form";
import { useDraft } from "@/components/ui/use-draft";
import type { SourceView, UncertainJobChoice } from "@/lib/sources/schemas";
import { SourceForm } from "./source-form";

const CHOICES: Record<UncertainJobChoice, string> = {
  ask: "List it here and ask",
  import: "Import it",
  ignore: "Ignore it",
};

export function UncertainJobsForm({ source }: { source: SourceView }) {
  const draft = useDraft({ uncertainJobs: source.uncertainJobs });
  return (
    <SourceForm source={source} label="Save this choice" change={draft.changes} onSaved={draft.clear}>
      <Field
        label="When Landfall is unsure that a missed job belongs here"
        hint={`It is unsure when the job's webhook URL has the right path but another host, such as an old tunnel, or when ${source.providerLabel} does not show the URL.`}
      >
        <Select
          value={draft.values.uncertainJobs}
          onChange={(event) => draft.set("uncertainJobs", event.target.value as UncertainJobChoice)}
          className="w-52"
        >
          {Object.entries(CHOICES).map(([choice, label]) => (
            <option key={choice} value={choice}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
    </SourceForm>
  );
}
