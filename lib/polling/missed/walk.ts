import { db } from "@/lib/db/client";
import type { MissedSearch } from "@/lib/db/generated/client";
import { ProviderApiError } from "@/lib/providers/api-error";
import type { ListedJob } from "@/lib/providers/types";
import { requireSourceById } from "@/lib/sources/cache";
import type { Work } from "@/lib/work/work";
import { apiAccess } from "../api-access";
import { reserve } from "../budget";
import { callProvider } from "../call-provider";

/** The list is ordered by creation, and a job may have been made this long before it finished in the range. */
const LONGEST_JOB_MS = 24 * 3_600_000;
/** With the waits between them, about an hour. */
const MAX_FAILURES = 20;
const PASSING_FAILURES = ["rate_limited", "unavailable", "timeout", "malformed"];

const later = (milliseconds: number) => new Date(Date.now() + milliseconds);

/** Matches nothing once the search has been canceled, or another process has moved it on. */
const unchanged = ({ id, cursor }: MissedSearch) => ({ id, cursor, state: "running" });

async function noteFailure(search: MissedSearch, error: string, isPassing: boolean): Promise<void> {
  const failures = search.failures + 1;
  const next =
    // Nobody is watching an automatic search, so nobody would start it again.
    search.automatic || (isPassing && failures < MAX_FAILURES)
      ? { dueAt: later(Math.min(2 ** search.failures, search.automatic ? 60 : 300) * 1000) }
      : { state: "failed", finishedAt: new Date() };
  await db().missedSearch.updateMany({ where: unchanged(search), data: { failures, error, ...next } });
}

/** Saves a page's finds and the place in the list together. A job that retention removed was seen, too. */
async function savePage(search: MissedSearch, jobs: ListedJob[], nextCursor: string | null): Promise<void> {
  const candidates = jobs.flatMap((job) => {
    const at = job.finishedAt ?? job.createdAt;
    const isWanted = job.finished && job.wantedWebhook && at && at >= search.from && at <= search.to;
    return isWanted ? [{ ...job, at }] : [];
  });
  const oldest = jobs.at(-1)?.createdAt;
  const isLast = nextCursor === null || (oldest && oldest.getTime() < search.from.getTime() - LONGEST_JOB_MS);

  await db().$transaction(async (client) => {
    const { count } = await client.missedSearch.updateMany({
      where: unchanged(search),
      data: {
        cursor: nextCursor,
        scanned: { increment: jobs.length },
        failures: 0,
        error: null,
        dueAt: new Date(0),
        ...(isLast && { state: "done", finishedAt: new Date() }),
      },
    });
    if (count === 0) return;
    // A person who searches again wants to see what they dismissed; an automatic search leaves that alone.
    const found = await client.$executeRaw`
      INSERT INTO missed_jobs (source_id, job_id, kind, model, status, finished_at, automatic)
      SELECT DISTINCT ON ("jobId") ${search.sourceId}::int, "jobId", kind, model, status, at, ${search.automatic}::boolean
      FROM json_to_recordset(${JSON.stringify(candidates)}::json) AS listed (
        "jobId" text COLLATE "C", "dedupeKey" text COLLATE "C", kind text, model text, status text, at timestamptz)
      WHERE NOT EXISTS (SELECT FROM jobs WHERE source_id = ${search.sourceId} AND job_id = listed."jobId")
        AND NOT EXISTS (SELECT FROM events WHERE source_id = ${search.sourceId} AND dedupe_key = listed."dedupeKey")
      ORDER BY "jobId"
      ON CONFLICT (source_id, job_id) DO UPDATE SET dismissed_at = NULL WHERE NOT EXCLUDED.automatic`;
    await client.missedSearch.update({ where: { id: search.id }, data: { found: { increment: found } } });
  });
}

async function readNextPage(search: MissedSearch): Promise<void> {
  const access = apiAccess(await requireSourceById(search.sourceId));
  const listJobs = access?.api.listJobs;
  if (!access || !listJobs) return noteFailure(search, "The source's API key has been removed.", false);

  const waitMs = await reserve(access, "reads", "bulk");
  if (waitMs > 0) {
    // Never long, since a new key ends a pause early.
    await db().missedSearch.updateMany({
      where: unchanged(search),
      data: { dueAt: later(Math.min(waitMs, 5_000)) },
    });
    return;
  }
  const page = await callProvider(access, "reads", () => listJobs(access.connection, search.cursor));
  if (page instanceof ProviderApiError) {
    return noteFailure(search, page.message, PASSING_FAILURES.includes(page.failure));
  }
  await savePage(search, page.jobs, page.nextCursor);
}

const dueSearches = () =>
  db().missedSearch.findMany({ where: { state: "running", dueAt: { lte: new Date() } } });

export const searching: Work = {
  name: "missed searches",
  everyMs: 2_000,
  dueKeys: async () => (await dueSearches()).map(({ id }) => id),
  async run(claim) {
    while (claim.carryOn) {
      const search = (await dueSearches()).find(({ id }) => id === Number(claim.key));
      if (!search) return;
      await readNextPage(search);
    }
  },
};
