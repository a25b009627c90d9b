"use client";

import { useState } from "react";
import { useDeliveryBody } from "@/components/deliveries/delivery-content";
import { apiPath, useApi } from "@/components/ui/api";
import { OutcomeBadge, VerdictBadge } from "@/components/ui/badge";
import { Field, Select } from "@/components/ui/form";
import { formatUsd } from "@/components/ui/format";
import { JsonView } from "@/components/ui/json-view";
import { Fact, Facts } from "@/components/ui/layout";
import { ErrorNotice } from "@/components/ui/notice";
import { useTimeZone } from "@/components/ui/preferences";
import { Loaded } from "@/components/ui/states";
import { formatTime } from "@/components/ui/time-format";
import { useDebounced } from "@/components/ui/use-debounced";
import { REASON_TEXT } from "@/lib/common/reason-text";
import type { DeliveryRow, ReadingView } from "@/lib/deliveries/schemas";

const TYPING_PAUSE_MS = 300;

/** How one of the source's deliveries reads with settings that are not saved yet. A null slug reads nothing. */
export function useMappingPreview(slug: string | null, settings: object) {
  const path = slug && apiPath("/deliveries", { source: slug, limit: 30 });
  const page = useApi(path, { live: true }).data;
  const latest = page?.data.filter((row) => row.storedSize && !row.test) ?? [];

  // The list follows new deliveries, but they never replace the one that is being looked at.
  const [shown, show] = useState<DeliveryRow>();
  if (!shown && latest[0]) show(latest.find(({ verdict }) => verdict === "unrecognized") ?? latest[0]);
  const id = shown?.id;
  const deliveries = !shown || latest.some((row) => row.id === id) ? latest : [...latest, shown];
  const choose = (chosenId: string) => show(deliveries.find((row) => row.id === chosenId));

  const settled = useDebounced(JSON.stringify(settings), TYPING_PAUSE_MS);

  const reading = useApi(id ? apiPath(`/deliveries/${id}/reading`, { settings: settled }) : null, {
    keepPrevious: true,
  });
  return { deliveries, id, choose, reading };
}

function Reading({ reading: { reason, jobId, rawEvent, event } }: { reading: ReadingView }) {
  const fields = {
    "Job id": jobId,
    "Raw event": rawEvent,
    ...(event && {
      Time: event.occurredAt,
      Model: event.model,
      Outputs: event.outputs || null,
      Error: event.error,
      Cost: event.costUsd === null ? null : formatUsd(event.costUsd),
    }),
  };
  return (
    <Facts>
      <Fact name="Reads as">
        <span role="status">
          {event ? <OutcomeBadge outcome={event.outcome} /> : <VerdictBadge verdict="unrecognized" />}{" "}
          {reason && REASON_TEXT[reason]}
        </span>
      </Fact>
      {Object.entries(fields).map(([name, value]) => (
        <Fact key={name} name={name}>
          {value === null ? (
            <span className="text-muted">not found</span>
          ) : (
            <code className="font-mono text-xs">{value}</code>
          )}
        </Fact>
      ))}
    </Facts>
  );
}

function PreviewedBody({ id }: { id: string }) {
  return <Loaded query={useDeliveryBody(id)}>{({ text }) => <JsonView text={text} />}</Loaded>;
}

export function MappingPreview({ deliveries, id, choose, reading }: ReturnType<typeof useMappingPreview>) {
  const timeZone = useTimeZone();
  return (
    <section aria-label="Preview" className="flex min-w-0 flex-col gap-3 self-start lg:sticky lg:top-4">
      {id ? (
        <>
          <Field label="Preview on a delivery">
            <Select value={id} onChange={(event) => choose(event.target.value)}>
              {deliveries.map((row) => (
                <option key={row.id} value={row.id}>
                  {formatTime(row.receivedAt, "dateSecond", timeZone)} · {row.rawEvent ?? row.verdict}
                </option>
              ))}
            </Select>
          </Field>
          <ErrorNotice error={reading.error} />
          {reading.data && <Reading reading={reading.data} />}
          <PreviewedBody id={id} />
        </>
      ) : (
        <p className="rounded-md bg-subtle p-3 text-muted">
          Once a delivery has arrived, it shows here as these settings would read it.
        </p>
      )}
    </section>
  );
}
