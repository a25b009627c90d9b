"use client";

import clsx from "clsx";
import { ChevronRight, RotateCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { DeliveryContent } from "@/components/deliveries/delivery-content";
import { DeliveryView } from "@/components/deliveries/delivery-view";
import { REASON_TEXT } from "@/components/deliveries/reason-text";
import { apiPath, useApi } from "@/components/ui/api";
import { Badge, VerdictBadge } from "@/components/ui/badge";
import { Card, Section } from "@/components/ui/layout";
import { Pager } from "@/components/ui/list-view";
import { RelativeTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import { TextLink } from "@/components/ui/text-link";
import { jobPath } from "@/lib/jobs/paths";
import type { JobDetail } from "@/lib/jobs/schemas";
import { BodyDifference } from "./body-difference";
import { PollReply } from "./poll-reply";
import { inProviderOrder } from "./provider-order";

interface Entry {
  key: string;
  at: string;
  badge: ReactNode;
  rawEvent?: string | null;
  note: string;
  stated?: JobDetail["deliveries"][number];
  details?: ReactNode;
}

const REDELIVERY_NOTES: Record<string, string> = {
  requested: "waiting for the webhook",
  arrived: "the webhook arrived",
  rejected: "the webhook came and was rejected",
  nothing_came: "nothing came",
};

/** With nothing to explain or mend, the request itself is all that the timeline does not already say. */
function PlainDelivery({ id }: { id: string }) {
  const query = useApi(`/deliveries/${id}`);
  return (
    <>
      <Loaded query={query}>{(delivery) => <DeliveryContent delivery={delivery} />}</Loaded>
      <TextLink href={`/deliveries/${id}`} className="self-start">
        This delivery's own page
      </TextLink>
    </>
  );
}

function deliveryEntry(job: JobDetail, delivery: JobDetail["deliveries"][number]): Entry {
  const { id, verdict, reason, firstVerdict, dedupeKey } = delivery;
  const firstId = job.events.find((event) => event.dedupeKey === dedupeKey)?.deliveryId;
  const notes = [
    reason && REASON_TEXT[reason],
    firstVerdict && `recovered, first ${firstVerdict}`,
    job.redeliveries.some(({ deliveryId }) => deliveryId === id) && "asked for by Redeliver",
  ];
  return {
    key: id,
    at: delivery.receivedAt,
    badge: <VerdictBadge verdict={verdict} />,
    rawEvent: delivery.rawEvent,
    stated: delivery,
    note: notes.filter(Boolean).join(", "),
    details: (
      <>
        {verdict === "duplicate" && firstId && <BodyDifference firstId={firstId} repeatId={id} />}
        {reason || firstVerdict ? <DeliveryView id={id} /> : <PlainDelivery id={id} />}
      </>
    ),
  };
}

function entriesOf(job: JobDetail, deliveries: JobDetail["deliveries"]): Entry[] {
  const polls = job.events
    .filter((event) => event.via === "poll" || event.hasPollReply)
    .map((event) => ({
      key: `poll ${event.dedupeKey}`,
      at: event.receivedAt,
      badge: <Badge tone="info">polled</Badge>,
      rawEvent: event.rawEvent,
      note: event.via === "poll" ? "read from the provider's API" : "the result, fetched afterwards",
      details: event.hasPollReply && <PollReply job={job} dedupeKey={event.dedupeKey} />,
    }));
  const redeliveries = job.redeliveries.map(({ id, requestedAt, requestedBy, state, message }) => ({
    key: `redelivery ${id}`,
    at: requestedAt,
    badge: (
      <Badge tone={["failed", "nothing_came", "rejected"].includes(state) ? "warn" : "info"} icon={RotateCw}>
        Redeliver
      </Badge>
    ),
    note: `by ${requestedBy}: ${REDELIVERY_NOTES[state] ?? message ?? state}`,
  }));
  const arrivals = deliveries.toReversed().map((delivery) => deliveryEntry(job, delivery));
  return inProviderOrder<Entry>(
    [...redeliveries, ...arrivals, ...polls].sort((a, b) => a.at.localeCompare(b.at)),
  );
}

function TimelineEntry({ entry: { at, badge, rawEvent, note, stated, details } }: { entry: Entry }) {
  const [isOpen, setOpen] = useState(false);
  const Row = details ? "button" : "div";
  return (
    <li className="not-first:border-t">
      <Row
        {...(details
          ? { type: "button" as const, "aria-expanded": isOpen, onClick: () => setOpen(!isOpen) }
          : {})}
        className={clsx(
          "flex w-full items-start gap-2 px-3 py-2 text-left -outline-offset-2",
          details && "hover:bg-subtle",
        )}
      >
        <ChevronRight className={clsx("mt-0.5 text-muted", isOpen && "rotate-90", !details && "invisible")} />
        <span className="wrap-anywhere flex min-w-0 flex-1 flex-wrap items-center gap-x-2">
          <span className="flex min-w-22">{badge}</span>
          {rawEvent && <span className="font-mono text-xs">{rawEvent}</span>}
          <span className="text-muted">{note}</span>
          {stated?.occurredAt && (
            <span className="basis-full text-muted text-xs">
              Provider's time:{" "}
              <time dateTime={stated.occurredAt} className="whitespace-nowrap">
                {stated.occurredAt}
              </time>
            </span>
          )}
        </span>
        <span className="text-muted">
          <RelativeTime time={at} />
        </span>
      </Row>
      {isOpen && <div className="flex flex-col gap-4 border-t p-3">{details}</div>}
    </li>
  );
}

export function JobTimeline({ job }: { job: JobDetail }) {
  const [cursors, setCursors] = useState<string[]>([]);
  const deliveryCursor = cursors.at(-1);
  const earlier = useApi(deliveryCursor ? apiPath(jobPath(job.source, job.jobId), { deliveryCursor }) : null);
  const { deliveries, nextDeliveryCursor } = earlier.data ?? job;
  const entries = entriesOf(job, deliveries);

  return (
    <Section
      title="Timeline"
      description="In order of arrival. Repeats of one event follow the provider's time."
    >
      <Card flush>
        {entries.length === 0 ? (
          <p className="p-4 text-muted">Nothing has arrived for this job yet.</p>
        ) : (
          <ol aria-label="Timeline">
            {entries.map((entry) => (
              <TimelineEntry key={entry.key} entry={entry} />
            ))}
          </ol>
        )}
      </Card>
      <Pager
        newer={deliveryCursor ? () => setCursors(cursors.slice(0, -1)) : null}
        older={
          nextDeliveryCursor && !earlier.isLoading ? () => setCursors([...cursors, nextDeliveryCursor]) : null
        }
      />
    </Section>
  );
}
