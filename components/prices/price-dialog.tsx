"use client";

import { useId, useState } from "react";
import { FieldsForm } from "@/components/access/fields-form";
import { useSources } from "@/components/sources/use-sources";
import { apiPath, useApi, useApiMutation } from "@/components/ui/api";
import { Dialog, SubmitOrCancel } from "@/components/ui/dialog";
import { Field, Input, Select } from "@/components/ui/form";
import { Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import { browserTimeZone, midnightOf } from "@/components/ui/time-range";
import type { Price } from "@/lib/prices/schemas";
import { isFirstPrice, PRICE_UNITS, type PriceUnit } from "@/lib/prices/terms";
import { rateText, spanText, UNIT_NAMES } from "./price-text";

const SHOWN_PRICES = 3;

const UNIT_HINTS: Record<PriceUnit, string> = {
  job: "Each completed job costs this much.",
  output: "Counts a completed job's main outputs, not its thumbnails or other side files.",
  second:
    "The time that the model ran, not the length of a video. Where the provider does not state it, the job's cost stays unknown.",
};

function startHint(day: string, isFirst: boolean | undefined): string | undefined {
  if (day) return "It covers jobs from the start of that day, on your clock, and replaces their estimates.";
  if (isFirst === undefined) return;
  return isFirst
    ? "Left empty, it covers past jobs too, since they have no price yet."
    : "Left empty, it starts now, and past jobs stay as they are.";
}

function ModelField({ value, onChange }: { value: string; onChange: (model: string) => void }) {
  const listId = useId();
  const known = useApi("/jobs/filter-values").data?.models;
  const isUnseen = value.trim() && known?.every((model) => !model.startsWith(value.trim()));
  return (
    <Field label="Model" hint={isUnseen && "No job has this model yet. The name must match exactly."}>
      <Input
        required
        list={listId}
        autoComplete="off"
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
      <datalist id={listId}>
        {known?.map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
    </Field>
  );
}

function ExistingPrices({ prices }: { prices: Price[] }) {
  return (
    <Notice tone="neutral" title="This model already has a price">
      <ul className="my-1 list-disc pl-4 text-xs">
        {prices.slice(0, SHOWN_PRICES).map((price) => (
          <li key={price.id}>
            {rateText(price)}
            {price.source && ` at ${price.source}`}. {spanText(price, browserTimeZone())}.
          </li>
        ))}
      </ul>
      <p className="text-xs">
        To correct one, delete it from the <TextLink href="/settings/prices">price list</TextLink> first.
      </p>
    </Notice>
  );
}

interface PriceDialogProps {
  /** Left out, the dialog asks for it. */
  model?: string;
  source?: string | null;
  onClose: () => void;
}

export function PriceDialog({ model: givenModel, source: givenSource, onClose }: PriceDialogProps) {
  const [model, setModel] = useState(givenModel ?? "");
  const [source, setSource] = useState(givenSource ?? "");
  const [per, setPer] = useState<PriceUnit>("job");
  const [day, setDay] = useState("");
  const slugs = useSources().data?.data.map(({ slug }) => slug) ?? [];
  const existing = useApi(model.trim() ? apiPath("/prices", { model }) : null, { live: 5_000 }).data?.data;
  const pricedSources = existing?.map((price) => price.source);
  const create = useApiMutation("POST", "/prices", { onSuccess: onClose });

  return (
    <Dialog open onClose={onClose} title={givenModel ? `Add a price for ${givenModel}` : "Add a price"}>
      <p className="text-muted">Completed jobs whose provider reports no cost get an estimate from it.</p>
      <FieldsForm
        names={["usd"]}
        onSubmit={({ usd }) =>
          create.mutate({ model, usd, per, source, from: midnightOf(day, browserTimeZone())?.toISOString() })
        }
      >
        {!givenModel && <ModelField value={model} onChange={setModel} />}
        <div className="grid gap-3 sm:grid-cols-2">
          <Field label="Price in US dollars">
            <Input name="usd" required inputMode="decimal" autoComplete="off" placeholder="0.04" />
          </Field>
          <Field label="Per" hint={UNIT_HINTS[per]}>
            <Select value={per} onChange={(event) => setPer(event.target.value as PriceUnit)}>
              {PRICE_UNITS.map((unit) => (
                <option key={unit} value={unit}>
                  {UNIT_NAMES[unit]}
                </option>
              ))}
            </Select>
          </Field>
          <Field label="Source">
            <Select value={source} onChange={(event) => setSource(event.target.value)}>
              <option value="">Every source</option>
              {[...new Set([...slugs, source])]
                .filter(Boolean)
                .sort()
                .map((slug) => (
                  <option key={slug}>{slug}</option>
                ))}
            </Select>
          </Field>
          <Field
            label="Starts"
            hint={startHint(day, pricedSources && isFirstPrice(source || null, pricedSources))}
          >
            <Input
              type="date"
              min="1971-01-01"
              max="2199-01-01"
              value={day}
              onChange={(event) => setDay(event.target.value)}
            />
          </Field>
        </div>
        {existing && existing.length > 0 && <ExistingPrices prices={existing} />}
        <SubmitOrCancel request={create} onCancel={onClose} fields={{ usd: "The price", model: "The model" }}>
          Add price
        </SubmitOrCancel>
      </FieldsForm>
    </Dialog>
  );
}
