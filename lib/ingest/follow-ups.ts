import type { JobEvent } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import type { Arrival } from "./arrival";
import { isTestJobId } from "./test-events";

/** A job's cost can settle a moment after the job does. */
const DETAILS_DELAY_SECONDS = 2;

function followUpOf(event: JobEvent, source: Source): { reason: string; delay: number } | null {
  if (event.outcome === "pending") return { reason: "in_progress", delay: source.overdueAfterSeconds };
  // Also with no key, so that the result is fetched once there is one.
  if (event.overflow) return { reason: "overflow", delay: 0 };
  if (source.apiKey !== null && source.provider.api?.hasMoreDetails(event.kind, event)) {
    return { reason: "details", delay: DETAILS_DELAY_SECONDS };
  }
  return null;
}

/** The `follow_ups` argument of the store statement: null for a batch that calls for no poll. */
export function followUpsOf(arrivals: Arrival[]): string | null {
  const followUps = arrivals.flatMap(({ source, reading }) => {
    if (!reading.ok || isTestJobId(reading.event.jobId)) return [];
    const followUp = followUpOf(reading.event, source);
    return followUp ? [{ source_id: source.id, job_id: reading.event.jobId, ...followUp }] : [];
  });
  return followUps.length > 0 ? JSON.stringify(followUps) : null;
}
