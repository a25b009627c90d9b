import { isValidJobId } from "../ids";
import type { EventMeaning, JobError, JobEvent, Reading } from "../types";
import { classify } from "./classify";
import { readName } from "./fields";
import { distinct } from "./outputs";

type EventFacts = Pick<JobEvent, "jobId" | "kind" | "dedupeKey" | "rawEvent"> & Partial<JobEvent>;

export function jobEvent(meaning: EventMeaning, facts: EventFacts): JobEvent {
  return {
    jobId: facts.jobId,
    kind: facts.kind,
    dedupeKey: facts.dedupeKey,
    rawEvent: facts.rawEvent,
    outcome: meaning === "degraded" ? "completed" : meaning,
    degraded: meaning === "degraded",
    overflow: facts.overflow ?? false,
    occurredAt: facts.occurredAt ?? null,
    model: facts.model ?? null,
    outputs: distinct(facts.outputs ?? []),
    error: classify(facts.error ?? null, { reason: meaning }),
    costUsd: facts.costUsd ?? null,
    prompt: facts.prompt ?? null,
    submittedAt: facts.submittedAt ?? null,
    startedAt: facts.startedAt ?? null,
    endedAt: facts.endedAt ?? null,
    computeSeconds: facts.computeSeconds ?? null,
  };
}

/** A success that falls short in some way is degraded. */
export function degradedBy(shortfall: JobError | null, meaning: EventMeaning): EventMeaning {
  return shortfall && meaning === "completed" ? "degraded" : meaning;
}

export function meaningOf(table: ReadonlyMap<string, EventMeaning>, name: unknown): EventMeaning | undefined {
  return typeof name === "string" ? table.get(name) : undefined;
}

/** Judges a body's event name and job id the same way for every provider, and builds the event if both are usable. */
export function readEvent(
  claim: { name: unknown; id: unknown; meaning: EventMeaning | undefined },
  describe: (jobId: string, rawEvent: string) => Omit<EventFacts, "jobId" | "rawEvent">,
): Reading {
  const { id, meaning } = claim;
  const rawEvent = readName(claim.name);
  const jobId = isValidJobId(id) ? id : null;
  if (!meaning || rawEvent === null) return { ok: false, reason: "unknown_event", rawEvent, jobId };
  if (jobId === null) {
    return {
      ok: false,
      reason: id === undefined || id === null ? "missing_id" : "invalid_id",
      rawEvent,
      jobId,
    };
  }
  return { ok: true, event: jobEvent(meaning, { jobId, rawEvent, ...describe(jobId, rawEvent) }) };
}
