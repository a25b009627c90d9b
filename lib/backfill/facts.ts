import { readBody } from "@/lib/providers/read-body";
import { classify } from "@/lib/providers/shared/classify";
import { parseJson } from "@/lib/providers/shared/http";
import type { JobFacts, StatedFacts } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import type { KeptBody, StoredJob } from "./batch";

function factsIn({ body, isPolled }: KeptBody, jobId: string, source: Source): StatedFacts {
  const bytes = Buffer.from(body.buffer, body.byteOffset, body.length);
  if (isPolled) return source.provider.api?.factsInReply(parseJson(bytes)) ?? {};
  const reading = readBody(source.provider, bytes, {}, source);
  // A source's fields may have been mapped anew since.
  return reading.ok && reading.event.jobId === jobId ? reading.event : {};
}

/** What a job's kept bodies state, read as they would be today. Without them, its stored error is classified. */
export function keptFacts({ jobId, rawEvent, error, bodies }: StoredJob, source: Source | undefined) {
  const readings = source ? bodies.map((body) => factsIn(body, jobId, source)) : [];
  const stated = <Name extends keyof JobFacts>(name: Name) =>
    readings.find((reading) => (reading[name] ?? null) !== null)?.[name];
  const sameErrors = readings.flatMap(
    (reading) => (reading.error?.message === error?.message && reading.error) || [],
  );
  const fullError = sameErrors.find(({ category }) => category !== "unknown") ?? sameErrors[0] ?? error;
  return {
    prompt: stated("prompt"),
    submitted_at: stated("submittedAt"),
    started_at: stated("startedAt"),
    ended_at: stated("endedAt"),
    compute_seconds: stated("computeSeconds"),
    // An event's name ends in its status, of which only `expired` tells a cause.
    error: classify(fullError, { reason: rawEvent?.split(".").at(-1) }) ?? undefined,
  };
}
