import { formatSeconds } from "@/components/ui/format";
import type { JobDetail } from "@/lib/jobs/schemas";

export type Delivery = JobDetail["deliveries"][number];
export type JobEvent = JobDetail["events"][number];
export type JobForward = JobDetail["forwards"][number];

type Happening =
  | { kind: "submitted" | "started" | "ended" | "expected" | "given_up" | "kept" }
  | { kind: "delivery" | "recovered"; delivery: Delivery; event?: JobEvent }
  | { kind: "polled"; event: JobEvent }
  | { kind: "last_poll"; polling: NonNullable<JobDetail["polling"]> }
  | { kind: "redelivery"; redelivery: JobDetail["redeliveries"][number] }
  /** Without an attempt, it is the forward's wait for one. */
  | { kind: "forward"; forward: JobForward; attempt?: JobForward["keyAttempts"][number]; isLatest: boolean }
  /** These two stand for the deliveries beyond the page that was read. Their time only gives their place. */
  | { kind: "earlier" | "later" };

type Timed = Happening & { key: string; at: string };

export type Step = Timed & {
  /** Since the step above. Null for the first, after unread deliveries, and where two clocks disagree. */
  gapMs: number | null;
};

export type History = Pick<
  JobDetail,
  | "submittedAt"
  | "startedAt"
  | "endedAt"
  | "expectedAt"
  | "filesKeptAt"
  | "events"
  | "deliveries"
  | "nextDeliveryCursor"
  | "redeliveries"
  | "polling"
  | "forwards"
>;

/** A poll's event is stored a moment apart from the note of the poll itself. */
const SAME_POLL_MS = 2_000;

const timeOf = ({ at }: { at: string }) => Date.parse(at);

const moment = <Kind extends string>(kind: Kind, at: string | null | undefined) =>
  at ? [{ kind, key: kind, at }] : [];

/** An event tells of its first delivery even when that is on another page, or has been pruned. */
function deliveriesOf({ deliveries, events }: History): Delivery[] {
  const read = new Set(deliveries.map(({ id }) => id));
  const unread = events.flatMap(({ deliveryId: id, receivedAt, occurredAt, rawEvent, dedupeKey }) =>
    id && !read.has(id)
      ? {
          id,
          receivedAt,
          occurredAt,
          rawEvent,
          dedupeKey,
          verdict: "accepted" as const,
          reason: null,
          firstVerdict: null,
          recoveredAt: null,
        }
      : [],
  );
  return [...unread, ...deliveries.toReversed()];
}

function deliverySteps(history: History): Timed[] {
  const events = new Map(history.events.map((event) => [event.dedupeKey, event]));
  return deliveriesOf(history).flatMap((delivery) => {
    const { id, receivedAt, recoveredAt, dedupeKey } = delivery;
    const about = { delivery, event: dedupeKey === null ? undefined : events.get(dedupeKey) };
    const arrival: Timed = { kind: "delivery", key: id, at: receivedAt, ...about };
    return recoveredAt
      ? [arrival, { kind: "recovered", key: `recovered ${id}`, at: recoveredAt, ...about }]
      : [arrival];
  });
}

/** Of the polls that brought nothing new, only the last one's time is known. */
function pollSteps({ events, polling }: History): Timed[] {
  const found = events
    .filter(({ via }) => via === "poll")
    .map((event): Timed => ({ kind: "polled", key: `poll ${event.dedupeKey}`, at: event.receivedAt, event }));
  const at = polling?.lastPollAt;
  if (!at) return found;
  const isTold =
    !polling.lastError && found.some((step) => Math.abs(timeOf(step) - Date.parse(at)) < SAME_POLL_MS);
  return isTold ? found : [...found, { kind: "last_poll", key: "last_poll", at, polling }];
}

/** The latest step keeps one key, so that it stays open while the forward moves on. */
function forwardSteps(forward: JobForward): Timed[] {
  const attempts = forward.keyAttempts.map((attempt) => ({ attempt, at: attempt.at }));
  const awaitsAttempt =
    forward.state === "pending" ||
    attempts.length === 0 ||
    (forward.state === "dead" && attempts.every(({ at }) => at < forward.queuedAt));
  const moments = awaitsAttempt ? [...attempts, { attempt: undefined, at: forward.queuedAt }] : attempts;
  return moments.map(({ attempt, at }, index) => {
    const isLatest = index === moments.length - 1;
    const key = `forward ${forward.id} ${isLatest ? "" : attempt?.number}`;
    return { kind: "forward", key, at, forward, attempt, isLatest };
  });
}

/** By Landfall's clock. Steps of one millisecond stay in the order of cause and effect. */
function ownSteps(history: History, hasLater: boolean): Timed[] {
  const { deliveries, nextDeliveryCursor, redeliveries, forwards } = history;
  const steps: Timed[] = [
    ...moment("expected", history.expectedAt),
    ...redeliveries.toReversed().map(
      (redelivery): Timed => ({
        kind: "redelivery",
        key: `redelivery ${redelivery.id}`,
        at: redelivery.requestedAt,
        redelivery,
      }),
    ),
    ...moment("earlier", nextDeliveryCursor && deliveries.at(-1)?.receivedAt),
    ...deliverySteps(history),
    ...moment("later", hasLater ? deliveries[0]?.receivedAt : null),
    ...pollSteps(history),
    ...moment("given_up", history.polling?.givenUpAt),
    ...moment("kept", history.filesKeptAt),
    ...forwards.toReversed().flatMap(forwardSteps),
  ];
  return steps.sort((one, other) => timeOf(one) - timeOf(other));
}

const bringsOutcome = (step: Timed) =>
  step.kind === "polled"
    ? step.event.outcome !== "pending"
    : step.kind === "delivery" && step.event !== undefined && step.event.outcome !== "pending";

export const hasTime = ({ kind }: Timed) => kind !== "earlier" && kind !== "later";

/**
 * A job's story, oldest first. The provider's clock may differ from Landfall's, so its three times place a step only
 * as far as that makes sense: a job is submitted first, and starts and ends before its outcome arrives.
 */
export function stepsOf(history: History, { hasLater = false } = {}): Step[] {
  const { submittedAt, expectedAt, startedAt, endedAt } = history;
  const steps = ownSteps(history, hasLater);
  // Where the provider states no time, `submittedAt` repeats `expectedAt`.
  if (submittedAt !== expectedAt) steps.unshift(...moment("submitted", submittedAt));
  let from =
    steps[0]?.kind === "submitted" || (steps[0]?.kind === "expected" && submittedAt === expectedAt) ? 1 : 0;
  for (const stated of [...moment("started", startedAt), ...moment("ended", endedAt)]) {
    const next = steps.findIndex(
      (step, index) => index >= from && (bringsOutcome(step) || timeOf(step) >= timeOf(stated)),
    );
    const place = next < 0 ? steps.length : next;
    steps.splice(place, 0, stated);
    from = place + 1;
  }
  return steps.map((step, index) => {
    const above = steps[index - 1];
    const gapMs = above && hasTime(above) && hasTime(step) ? timeOf(step) - timeOf(above) : -1;
    return { ...step, gapMs: gapMs < 0 ? null : gapMs };
  });
}

/** The provider's time for what a webhook or a poll brought. */
function statedTime(step: Timed): string | null {
  if (step.kind === "polled") return step.event.occurredAt;
  return step.kind === "delivery" ? step.delivery.occurredAt : null;
}

/** The webhooks and polls that state a time, in that order. Null if that is the order in which they came. */
export function inProviderOrder(steps: Step[]): Step[] | null {
  const stating = steps.flatMap((step) => {
    const at = statedTime(step);
    return at ? { ...step, at, gapMs: null } : [];
  });
  const sorted = stating.toSorted((one, other) => timeOf(one) - timeOf(other));
  return sorted.every((step, index) => step === stating[index]) ? null : sorted;
}

const HOUR_MS = 3_600_000;

/** "+42ms", "+3.2s", "+2h 10m", "+3d 4h". */
export function formatGap(milliseconds: number): string {
  if (milliseconds < 1_000) return `+${milliseconds}ms`;
  const hours = Math.round(milliseconds / HOUR_MS);
  return hours < 48
    ? `+${formatSeconds(milliseconds / 1_000)}`
    : `+${Math.floor(hours / 24)}d ${hours % 24}h`;
}
