"use client";

import { type FormEvent, useState } from "react";
import { useApi } from "@/components/ui/api";
import { SubmitOrCancel } from "@/components/ui/dialog";
import { Checkbox, Field, Input } from "@/components/ui/form";
import type { Page } from "@/lib/common/schemas";
import { TERMINAL_OUTCOMES } from "@/lib/common/words";
import type { Destination, NewDestination } from "@/lib/forwarding/schemas";
import type { SourceView } from "@/lib/sources/schemas";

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
      <div className="flex flex-wrap gap-x-4">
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

interface FormProps {
  /** Absent for a new one. */
  destination?: Destination;
  save: { mutate(input: NewDestination): void; isPending: boolean; error: Error | null };
  onCancel: () => void;
}

export function DestinationForm({ destination, save, onCancel }: FormProps) {
  const slugs = useApi<Page<SourceView>>("/sources?limit=200").data?.data.map(({ slug }) => slug);
  const [sources, setSources] = useState(destination?.sources ?? []);
  const [outcomes, setOutcomes] = useState(destination?.outcomes ?? []);

  function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const text = (name: string) => String(form.get(name));
    save.mutate({
      name: text("name"),
      url: text("url"),
      concurrency: Number(text("concurrency")),
      sources,
      outcomes,
    });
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
          defaultValue={destination?.name}
        />
      </Field>
      <Field
        label="URL"
        hint="Private addresses work. A password or query in it is encrypted and never shown again."
      >
        <Input
          name="url"
          required
          inputMode="url"
          autoComplete="off"
          placeholder="https://app.example.com/webhooks/landfall"
          defaultValue={destination?.url}
        />
      </Field>
      <Choices
        legend="Sources"
        everything="Every source"
        choices={slugs?.toSorted() ?? sources}
        chosen={sources}
        onChange={setSources}
      />
      <Choices
        legend="Outcomes"
        everything="Every outcome"
        choices={TERMINAL_OUTCOMES}
        chosen={outcomes}
        onChange={setOutcomes}
      />
      <Field label="Requests at once" hint="The most that it ever has in hand, over all instances.">
        <Input
          name="concurrency"
          type="number"
          required
          min={1}
          max={100}
          className="w-24"
          defaultValue={destination?.concurrency ?? 10}
        />
      </Field>
      <SubmitOrCancel request={save} onCancel={onCancel}>
        {destination ? "Save" : "Add"}
      </SubmitOrCancel>
    </form>
  );
}
