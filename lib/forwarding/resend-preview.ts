import { db } from "@/lib/db/client";
import { requireJobToResend } from "./resend";
import { chosenForwards, isErased, type JobKey, namedJobs } from "./resend-choice";
import type { ResendPreview } from "./schemas";
import type { UndeliveredState } from "./words";

/** What `queueResends` would do just now. */
export async function previewResend(jobs: JobKey[], forwarding?: UndeliveredState): Promise<ResendPreview> {
  const [preview] = await db().$queryRaw<[Omit<ResendPreview, "checked">]>`
    WITH destination AS (SELECT * FROM destinations WHERE deleted_at IS NULL),
      job AS (${namedJobs(jobs)}),
      chosen AS (${chosenForwards({ forwarding })})
    SELECT count(DISTINCT seq)::int AS jobs, count(DISTINCT seq) FILTER (WHERE ${isErased("chosen")})::int AS erased,
      (SELECT coalesce(json_agg(recipient ORDER BY name, id), '[]') FROM (
        SELECT id, name, paused, failing_since IS NOT NULL AS failing, count(DISTINCT seq) AS jobs
        FROM chosen JOIN destination ON id = destination_id GROUP BY 1, 2, 3, 4) AS recipient) AS destinations
    FROM chosen`;
  return { checked: jobs.length, ...preview };
}

export async function previewJobResend(slug: string, jobId: string, forwarding?: UndeliveredState) {
  return previewResend([await requireJobToResend(slug, jobId)], forwarding);
}
