"use client";

import clsx from "clsx";
import { Field, Input } from "@/components/ui/form";
import { useDraft } from "@/components/ui/use-draft";
import type { ProviderView, SourceView } from "@/lib/sources/schemas";
import { MappingPreview, useMappingPreview } from "./mapping-preview";
import { type OutcomeRow, OutcomesEditor, toOutcomes } from "./outcomes-editor";
import { SourceForm } from "./source-form";

export const hasMapping = (provider: ProviderView) =>
  provider.settingFields.some(({ type }) => type === "outcomes");

function toSetting(value: string | OutcomeRow[]) {
  return typeof value === "string" ? value : toOutcomes(value);
}

/** The settings that the provider's guide lists. A mapping of event names comes with a preview. */
export function SettingsForm({ source, provider }: { source: SourceView; provider: ProviderView }) {
  const saved = provider.settingFields.map(({ name, type }) => {
    const value = source.settings[name];
    return [name, type === "outcomes" ? Object.entries(value ?? {}) : String(value ?? "")];
  });
  const draft = useDraft<Record<string, string | OutcomeRow[]>>(Object.fromEntries(saved));
  const edits = Object.entries(draft.changes).map(([name, value = ""]) => [name, toSetting(value)]);
  const settings = Object.fromEntries(edits);
  const isMapping = hasMapping(provider);
  const preview = useMappingPreview(isMapping ? source.slug : null, settings);
  // Another field for the event's name gives other names.
  const readLately =
    "eventField" in settings ? [] : preview.deliveries.filter(({ verdict }) => verdict === "accepted");

  return (
    <div className={clsx("grid grid-cols-1 gap-x-10 gap-y-6 text-dense", isMapping && "lg:grid-cols-2")}>
      <SourceForm
        source={source}
        label="Save settings"
        change={edits.length > 0 ? { settings } : {}}
        fields={Object.fromEntries(
          provider.settingFields.map(({ name, label }) => [`settings.${name}`, `${label}:`]),
        )}
        onSaved={draft.clear}
      >
        <div className={clsx("grid grid-cols-1 gap-3", isMapping && "sm:grid-cols-2")}>
          {provider.settingFields.map(({ name, label, hint, type }) =>
            type === "outcomes" ? (
              <OutcomesEditor
                key={name}
                label={label}
                hint={hint}
                rows={draft.values[name] as OutcomeRow[]}
                suggestion={preview.reading.data?.rawEvent ?? null}
                inUse={name in settings ? readLately.flatMap(({ rawEvent }) => rawEvent ?? []) : []}
                onChange={(rows) => draft.set(name, rows)}
              />
            ) : (
              <Field key={name} label={label} hint={hint} className="wrap-anywhere">
                <Input
                  type={type}
                  value={String(draft.values[name])}
                  onChange={(event) => draft.set(name, event.target.value)}
                  className="font-mono"
                />
              </Field>
            ),
          )}
        </div>
      </SourceForm>
      {isMapping && <MappingPreview {...preview} />}
    </div>
  );
}
