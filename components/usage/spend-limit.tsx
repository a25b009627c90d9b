"use client";

import { useEffect, useState } from "react";
import { useApi, useApiMutation } from "@/components/ui/api";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Field, Input, Select } from "@/components/ui/form";
import { formatUsd, plural } from "@/components/ui/format";
import { Card, Section } from "@/components/ui/layout";
import { useMay } from "@/components/ui/me";
import { ErrorNotice } from "@/components/ui/notice";
import { useTimeZone } from "@/components/ui/preferences";
import { Loaded } from "@/components/ui/states";
import { useDraft } from "@/components/ui/use-draft";
import type { SpendLimit } from "@/lib/usage/schemas";

const PLAIN = new Intl.NumberFormat("en-US", { useGrouping: false, maximumFractionDigits: 10 });

function LimitForm({ saved: { dailyUsd, timeZone, today } }: { saved: SpendLimit }) {
  const canWrite = useMay("admin");
  const ownZone = useTimeZone();
  const isSet = dailyUsd !== null;
  const { values, changes, isChanged, set, clear } = useDraft({
    dailyUsd: isSet ? PLAIN.format(dailyUsd) : "",
    timeZone: isSet || timeZone !== "UTC" ? timeZone : ownZone,
  });
  const save = useApiMutation("PATCH", "/spend-limit");
  // The server knows other zones than the browser does.
  const [knownZones, setKnownZones] = useState<string[]>([]);
  useEffect(() => setKnownZones(Intl.supportedValuesOf("timeZone")), []);
  const zones = new Set(["UTC", values.timeZone, ...knownZones]);

  return (
    <form
      className="flex flex-col gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        const change = {
          dailyUsd: changes.dailyUsd === undefined ? undefined : changes.dailyUsd.trim() || null,
          timeZone: isSet ? changes.timeZone : values.timeZone,
        };
        save.mutate(change, { onSuccess: clear });
      }}
    >
      <div className="flex flex-wrap items-end gap-3">
        <Field label="US dollars a day">
          <Input
            inputMode="decimal"
            autoComplete="off"
            placeholder="No limit"
            className="w-32"
            disabled={!canWrite}
            value={values.dailyUsd}
            onChange={(event) => set("dailyUsd", event.target.value)}
          />
        </Field>
        <Field label="The day starts at midnight in">
          <Select
            className="w-64"
            disabled={!canWrite}
            value={values.timeZone}
            onChange={(event) => set("timeZone", event.target.value)}
          >
            {[...zones].sort().map((zone) => (
              <option key={zone}>{zone}</option>
            ))}
          </Select>
        </Field>
        <Button type="submit" needs="admin" disabled={!isChanged} busy={save.isPending}>
          Save
        </Button>
        <span role="status" className="text-muted leading-8">
          {save.isSuccess && !isChanged && "Saved."}
        </span>
      </div>
      <ErrorNotice error={save.error} fields={{ dailyUsd: "The limit", timeZone: "The time zone" }} />
      <p className="text-muted">
        {today.isOver && <Badge tone="bad">Over the limit</Badge>} Today in {timeZone}:{" "}
        {formatUsd(today.costUsd)} in reported costs and {formatUsd(today.estimatedUsd)} in estimates.
        {today.costUnknown > 0 && ` That leaves out ${plural(today.costUnknown, "job")} of unknown cost.`}
      </p>
    </form>
  );
}

export function SpendLimitSettings() {
  const query = useApi("/spend-limit", { live: 10_000 });
  return (
    <div id="spend-limit">
      <Section
        title="Daily spend limit"
        description="Get an alert when a day's costs and estimates add up to more than this. No job is stopped."
      >
        <Card>
          <Loaded query={query}>{(saved) => <LimitForm saved={saved} />}</Loaded>
        </Card>
      </Section>
    </div>
  );
}
