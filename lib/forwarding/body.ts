import { randomUUID } from "node:crypto";
import { eventRank } from "@/lib/common/event-rank";
import { shownError } from "@/lib/common/shown-error";
import { shownOutputs } from "@/lib/files/shown-outputs";
import type { FieldIn } from "@/lib/jobs/fields";
import { readBody } from "@/lib/providers/read-body";
import type { Source } from "@/lib/sources/source";
import type { StoredEvent } from "./stored-event";

const decoder = new TextDecoder();

type Details = Pick<StoredEvent, "outputs" | "error" | "degraded" | "overflow">;

/** The job's row describes another outcome by now, so this event is read again from its own body. */
function ownDetails(event: StoredEvent, source: Source, body: Buffer | undefined): Details {
  const reading = body && readBody(source.provider, body, JSON.parse(event.headers ?? "{}"), source);
  if (!reading?.ok || reading.event.jobId !== event.jobId) return {};
  const { outputs, error, degraded, overflow } = reading.event;
  return {
    outputs,
    error,
    degraded: degraded || undefined,
    overflow: overflow || undefined,
  };
}

/** JSON from outside is spliced in unparsed, so no number is rounded and no nesting is too deep. */
function writeHead(
  event: Omit<StoredEvent, "webhookId" | "sourceId" | "eventKey">,
  details: Details,
  source: Pick<Source, "slug" | "providerName">,
): string {
  const hasOutcome = event.outcome !== "pending";
  const via = event.polled ? "poll" : "webhook";
  const data = {
    source: source.slug,
    provider: source.providerName,
    jobId: event.jobId,
    outcome: event.outcome,
    rawEvent: event.rawEvent ?? null,
    via: hasOutcome ? via : null,
    rank: eventRank(event.outcome, event.occurredAt === undefined ? null : new Date(event.occurredAt)),
    revision: event.revision ?? 0,
    degraded: details.degraded ?? false,
    overflow: details.overflow ?? false,
    test: event.test ?? false,
    model: event.model ?? null,
    costUsd: event.costUsd ?? null,
    estimatedUsd: event.estimatedUsd ?? null,
    prompt: event.prompt ?? null,
    durationSeconds: hasOutcome ? (event.durationSeconds ?? null) : null,
    queuedSeconds: event.queuedSeconds ?? null,
    outputs: shownOutputs(details.outputs, event.files),
    error: shownError(details.error),
  } satisfies Record<Exclude<FieldIn<"forward">, "metadata" | "raw"> | "rank", unknown>;
  const type = event.notice?.type ?? `job.${event.outcome}`;
  const timestamp = new Date(event.notice?.at ?? event.occurredAt ?? event.receivedAt).toISOString();
  const opening = JSON.stringify({ type, timestamp, data }).slice(0, -"}}".length);
  return `${opening},"metadata":${event.metadata ?? null},"raw":`;
}

/** A body up to the value of `raw`, on one line. It is all that must be stored of a body that was sent. */
export function forwardHead(event: StoredEvent, source: Source, providerBody: Buffer | undefined): string {
  return writeHead(event, event.superseded ? ownDetails(event, source, providerBody) : event, source);
}

/** Past attempts are shown through this too, so what it makes of its arguments must never change. */
export function wholeBody(head: string, providerBody: Buffer | undefined): string {
  return `${head}${providerBody?.length ? decoder.decode(providerBody) : null}}}`;
}

export function forwardBody(event: StoredEvent, source: Source, providerBody: Buffer | undefined): string {
  return wholeBody(forwardHead(event, source, providerBody), providerBody);
}

/** A forward of a made-up job, marked as a test. */
export function testBody(): string {
  const jobId = `landfall-test-${randomUUID().slice(0, 8)}`;
  const head = writeHead(
    { jobId, outcome: "completed", rawEvent: "landfall.test", receivedAt: Date.now(), test: true },
    {},
    { slug: "landfall", providerName: "standard" },
  );
  return wholeBody(head, Buffer.from("{}"));
}
