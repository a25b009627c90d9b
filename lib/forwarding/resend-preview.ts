import { db, Prisma } from "@/lib/db/client";
import { type JobKey, keyRows } from "@/lib/db/job-keys";
import { requireJobToResend } from "./resend";
import { chosenForwards, isErased } from "./resend-choice";
import type { ResendPreview } from "./schemas";
import type { UndeliveredState } from "./words";

/** What `queueResends` would do just now. */
export async function previewResend(jobs: JobKey[], forwarding?: UndeliveredState): Promise<ResendPreview> {
  const [preview] = await db().$queryRaw<[Omit<ResendPreview, "checked">]>`
    WITH live_destination AS (
      SELECT * FROM destinations WHERE deleted_at IS NULL
    ), wanted_job AS (
      SELECT jobs.* FROM ${keyRows(jobs)} AS wanted JOIN jobs USING (source_id, job_id)
    ), chosen_forward AS (
      ${chosenForwards(Prisma.sql`wanted_job`, Prisma.sql`live_destination`, { forwarding })}
    ), recipient AS (
      SELECT id, name, paused, failing_since IS NOT NULL AS failing, count(DISTINCT seq) AS jobs
      FROM chosen_forward JOIN live_destination ON id = destination_id GROUP BY 1, 2, 3, 4
    )
    SELECT count(DISTINCT seq)::int AS jobs,
      count(DISTINCT seq) FILTER (WHERE ${isErased("chosen_forward")})::int AS erased,
      (SELECT coalesce(json_agg(recipient ORDER BY name, id), '[]') FROM recipient) AS destinations
    FROM chosen_forward`;
  return { checked: jobs.length, ...preview };
}

export async function previewJobResend(slug: string, jobId: string, forwarding?: UndeliveredState) {
  return previewResend([await requireJobToResend(slug, jobId)], forwarding);
}
