import type { Queryable } from "@/lib/db/client";
import { isTestJobId } from "@/lib/ingest/test-events";
import type { ListedJob } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import { expectJobsIn } from "../expect";
import { addresseeOf } from "./addressee";

/** What Landfall has of a listed job. */
interface Standing {
  jobId: string;
  /** Null if the source has no such job. */
  isPending: boolean | null;
  /** This outlasts a job that retention has removed. */
  hasEvent: boolean;
  /** Another source has it, which may have a key to the same account. */
  isAtSibling: boolean;
  isDismissed: boolean;
}

/** `poll` is for a job that the source is waiting for already. */
type Action = "ask" | "import" | "poll";
type Outstanding = ListedJob & { action: Action };

function actionFor(
  job: ListedJob,
  standing: Standing,
  source: Source,
  automatic: boolean,
): Action | "ignore" {
  const addressee = addresseeOf(job, source.slug);
  if (addressee === "elsewhere" || standing.hasEvent || isTestJobId(job.jobId)) return "ignore";
  if (standing.isPending !== null) return standing.isPending ? "poll" : "ignore";
  // A person who searches again wants to see what they dismissed.
  if (standing.isDismissed) return automatic ? "ignore" : "ask";
  if (addressee === "here") return "import";
  return standing.isAtSibling ? "ignore" : source.uncertainJobs;
}

/** Those of the jobs whose outcome this source may still be owed. Call it first in the transaction that acts on them. */
export async function outstandingAmong(
  client: Queryable,
  source: Source,
  jobs: ListedJob[],
  automatic: boolean,
): Promise<Outstanding[]> {
  if (jobs.length === 0) return [];
  // In turn, so that two sources with keys to one account cannot both import a job.
  await client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('landfall.missed_jobs'))`;
  const byId = new Map(jobs.map((job) => [job.jobId, job]));
  const standings = await client.$queryRaw<Standing[]>`
    SELECT "jobId",
      (SELECT outcome = 'pending' FROM jobs WHERE source_id = ${source.id} AND job_id = "jobId") AS "isPending",
      (SELECT true FROM events WHERE source_id = ${source.id} AND dedupe_key = "dedupeKey") IS NOT NULL AS "hasEvent",
      EXISTS (SELECT FROM sources AS sibling WHERE provider = ${source.providerName} AND id <> ${source.id}
        AND ((SELECT true FROM jobs WHERE source_id = sibling.id AND job_id = "jobId")
          OR (SELECT true FROM events WHERE source_id = sibling.id AND dedupe_key = "dedupeKey"))) AS "isAtSibling",
      (SELECT dismissed_at FROM missed_jobs WHERE source_id = ${source.id} AND job_id = "jobId") IS NOT NULL
        AS "isDismissed"
    FROM json_to_recordset(${JSON.stringify([...byId.values()])}::json)
      AS listed ("jobId" text COLLATE "C", "dedupeKey" text COLLATE "C")`;
  return standings.flatMap((standing) => {
    const job = byId.get(standing.jobId) as ListedJob;
    const action = actionFor(job, standing, source, automatic);
    return action === "ignore" ? [] : { ...job, action };
  });
}

/** Has each of these finished jobs polled at once, or lists it for a person to decide on. */
export async function recover(client: Queryable, source: Source, jobs: Outstanding[], automatic: boolean) {
  const asked = jobs.filter(({ action }) => action === "ask");
  const polled = jobs.filter(({ action }) => action !== "ask");
  if (polled.length > 0) {
    await expectJobsIn(
      client,
      polled.map(({ jobId, kind, model }) => ({ source, jobId, kind, model, pollNow: true })),
    );
  }
  if (asked.length > 0) {
    // The rest of the URL may hold a secret.
    const finds = asked.map(({ webhookUrl, ...job }) => ({ ...job, origin: webhookUrl?.origin }));
    await client.$executeRaw`
      INSERT INTO missed_jobs (source_id, job_id, kind, model, status, finished_at, webhook_origin, automatic)
      SELECT ${source.id}::int, "jobId", kind, model, status, "finishedAt", origin, ${automatic}::boolean
      FROM json_to_recordset(${JSON.stringify(finds)}::json)
        AS find ("jobId" text COLLATE "C", kind text, model text, status text, "finishedAt" timestamptz, origin text)
      ORDER BY "jobId"
      ON CONFLICT (source_id, job_id) DO UPDATE SET dismissed_at = NULL, found_at = now()
      WHERE missed_jobs.dismissed_at IS NOT NULL AND NOT EXCLUDED.automatic`;
  }
  const imported = polled.filter(({ action }) => action === "import").length;
  return { found: asked.length + imported, imported };
}
