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
  if (source.apiKey !== null && source.provider.api?.hasMoreDetails(event.kind)) {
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

/** Rows are looked up by key and never joined: a join planned while a table was small would go on scanning it. */
const IS_ARRIVALS = "(source_id, job_id) = (arrival.source_id, arrival.job_id)";

/**
 * PL/pgSQL that stops waiting for the jobs that have finished, and schedules the polls that the batch
 * calls for. It runs as statements of its own once the jobs' rows are locked, so it sees a row that was
 * added to `polls` while it waited for one of those locks.
 */
export const SCHEDULE_POLLS = `
  IF EXISTS (SELECT FROM polls) THEN
    DECLARE finished record; BEGIN
      FOR finished IN
        SELECT source_id, job_id
        FROM json_to_recordset(arrivals) AS arrival (source_id int, job_id text COLLATE "C", leads boolean)
        WHERE CASE WHEN leads AND (SELECT overdue_at IS NOT NULL FROM polls WHERE ${IS_ARRIVALS})
          THEN (SELECT outcome <> 'pending' FROM jobs WHERE ${IS_ARRIVALS}) END
      LOOP
        DELETE FROM polls WHERE (source_id, job_id) = (finished.source_id, finished.job_id);
      END LOOP;
    END;
  END IF;

  IF follow_ups IS NOT NULL THEN
    INSERT INTO polls (source_id, job_id, reason, due_at, overdue_at)
    SELECT source_id, job_id, reason, now() + delay * interval '1 s',
      CASE WHEN reason = 'in_progress' THEN now() + delay * interval '1 s' END
    FROM json_to_recordset(follow_ups) AS arrival (source_id int, job_id text COLLATE "C", reason text, delay int),
    LATERAL (SELECT outcome, overflow, erased_at, model, cost_usd FROM jobs WHERE ${IS_ARRIVALS} LIMIT 1) AS job
    WHERE CASE reason
      WHEN 'in_progress' THEN job.outcome = 'pending'
      WHEN 'overflow' THEN job.overflow AND job.erased_at IS NULL
      ELSE job.outcome <> 'pending' AND job.erased_at IS NULL AND (job.model IS NULL OR job.cost_usd IS NULL)
    END
    ORDER BY source_id, job_id
    ON CONFLICT DO NOTHING;
  END IF;`;
