"use client";

import type { ChangeEvent, FormEvent } from "react";
import { useSources } from "@/components/sources/use-sources";
import { SubmitOrCancel } from "@/components/ui/dialog";
import { Checkbox, Field, Input, Textarea } from "@/components/ui/form";
import { useDraft } from "@/components/ui/use-draft";
import { TERMINAL_OUTCOMES } from "@/lib/common/words";
import type { Destination, DestinationChange } from "@/lib/forwarding/schemas";
import { MAX_EXTRA_HEADERS, OUTCOME_TYPES } from "@/lib/forwarding/words";
import { EventChoices } from "./event-choices";

interface ChoicesProps<Choice> {
  legend: string;
  everything: string;
  choices: readonly Choice[];
  /** Empty means all, including any that come later. */
  chosen: Choice[];
  onChange: (chosen: Choice[]) => void;
}

function Choices<Choice extends string>({
  legend,
  everything,
  choices,
  chosen,
  onChange,
}: ChoicesProps<Choice>) {
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1 font-medium">{legend}</legend>
      <div className="wrap-anywhere flex flex-wrap gap-x-4">
        <Checkbox label={everything} checked={chosen.length === 0} onChange={() => onChange([])} />
        {choices.map((choice) => (
          <Checkbox
            key={choice}
            label={choice}
            checked={chosen.includes(choice)}
            onChange={({ target }) =>
              onChange(target.checked ? [...chosen, choice] : chosen.filter((each) => each !== choice))
            }
          />
        ))}
      </div>
    </fieldset>
  );
}

const BLANK = {
  name: "",
  url: "",
  headers: {},
  sources: [],
  outcomes: [],
  events: [...OUTCOME_TYPES],
  concurrency: 10,
};

const FIELDS = {
  name: "The name",
  url: "The URL",
  headers: "Extra headers:",
  events: "Events",
  sources: "Sources:",
  outcomes: "Outcomes:",
  concurrency: "Requests at once:",
};

interface FormProps {
  /** Absent for a new one. */
  destination?: Destination;
  save: { mutate(input: DestinationChange): void; isPending: boolean; error: Error | null };
  onCancel: () => void;
}

export function DestinationForm({ destination, save, onCancel }: FormProps) {
  const slugs = useSources().data?.data.map(({ slug }) => slug);
  const { name, url, headers, sources, outcomes, events, concurrency } = destination ?? BLANK;
  const headerLines = Object.entries(headers)
    .map((header) => header.join(": "))
    .join("\n");
  const draft = useDraft({
    name,
    url,
    headers: headerLines,
    sources,
    outcomes,
    events,
    concurrency: String(concurrency),
  });
  const typed = (field: "name" | "url" | "headers" | "concurrency") => ({
    value: draft.values[field],
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
      draft.set(field, target.value),
  });

  function submit(event: FormEvent) {
    event.preventDefault();
    if (!draft.isChanged) return onCancel();
    const { concurrency: atOnce, ...changes } = draft.changes;
    save.mutate({ ...changes, concurrency: atOnce === undefined ? undefined : Number(atOnce) });
  }

  return (
    <form onSubmit={submit} className="flex flex-col gap-3">
      <Field label="Name">
        <Input
          name="name"
          required
          maxLength={100}
          autoComplete="off"
          placeholder="Production app"
          {...typed("name")}
        />
      </Field>
      <Field
        label="URL"
        hint={
          url.includes("***")
            ? "Leave *** in place to keep the hidden password or query."
            : "Private addresses work. A password or query in it is encrypted and never shown again."
        }
      >
        <Input
          name="url"
          required
          inputMode="url"
          autoComplete="off"
          placeholder="https://app.example.com/webhooks/landfall"
          {...typed("url")}
        />
      </Field>
      <Field
        label="Extra headers"
        hint={
          headerLines
            ? "Leave *** in place to keep a value. Delete a line to remove its header."
            : `Optional, for an app behind an access proxy. One per line, up to ${MAX_EXTRA_HEADERS}. The values are encrypted and never shown again.`
        }
      >
        <Textarea
          name="headers"
          rows={3}
          autoComplete="off"
          autoCapitalize="off"
          placeholder="Name: value"
          className="font-mono text-xs"
          {...typed("headers")}
        />
      </Field>
      <EventChoices chosen={draft.values.events} onChange={(chosen) => draft.set("events", chosen)} />
      <Choices
        legend="Sources"
        everything="Every source"
        choices={slugs?.toSorted() ?? sources}
        chosen={draft.values.sources}
        onChange={(chosen) => draft.set("sources", chosen)}
      />
      <Choices
        legend="Outcomes"
        everything="Every outcome"
        choices={TERMINAL_OUTCOMES}
        chosen={draft.values.outcomes}
        onChange={(chosen) => draft.set("outcomes", chosen)}
      />
      <Field
        label="Requests at once"
        hint="The most requests that Landfall sends to your app at the same time."
      >
        <Input
          name="concurrency"
          type="number"
          required
          min={1}
          max={100}
          className="w-24"
          {...typed("concurrency")}
        />
      </Field>
      <SubmitOrCancel request={save} onCancel={onCancel} fields={FIELDS}>
        {destination ? "Save" : "Add"}
      </SubmitOrCancel>
    </form>
  );
}
