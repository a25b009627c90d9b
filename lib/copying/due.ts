import { setTimeout as sleep } from "node:timers/promises";
import { db } from "@/lib/db/client";
import { inUse, seenStore } from "@/lib/files/store";
import type { Output } from "@/lib/providers/types";
import { requireSourceById } from "@/lib/sources/cache";
import type { Source } from "@/lib/sources/source";
import { isUnderPressure } from "@/lib/work/pressure";

/** For each source. */
const CONCURRENCY = 10;
/** The pace that is kept while ingest needs the processor. */
const BACKPRESSURE = { files: 2, everyMs: 250 };

export interface DueFile {
  id: string;
  jobId: string;
  key: string;
  source: Source;
  /** Such a file is due to leave the store, and may have no output. */
  isRemoved: boolean;
  output: Output;
  /** Set, like the type, if it has been kept before. */
  sha256: string | null;
  contentType: string | null;
  failures: number;
  deadEnds: number;
}

/** An instance that cannot see the store leaves the work to those that can. */
export async function dueSources(): Promise<number[]> {
  if (!seenStore()) return [];
  // Ordered, so that the planner takes the index however few rows it believes there are.
  const due = await db().$queryRaw<{ id: number }[]>`
    SELECT id FROM sources WHERE (
        SELECT true FROM files WHERE source_id = sources.id AND state = 'waiting' AND due_at IS NULL
        ORDER BY deadline LIMIT 1)
      OR (SELECT true FROM files WHERE source_id = sources.id AND due_at <= now() ORDER BY due_at LIMIT 1)`;
  return due.map(({ id }) => id);
}

const isRetry = ({ failures, isRemoved }: DueFile) => failures > 0 && !isRemoved;

/** A host that hangs would otherwise fill every place with its retries, while other files' links expire untried. */
export const fits = (file: DueFile, underWay: DueFile[]) =>
  !isRetry(file) || underWay.filter(isRetry).length < CONCURRENCY / 2;

/** First tries and retries take turns. Removals go before both, and go on while copying cannot, since they make room. */
export async function dueFiles(sourceId: number, taken: DueFile[], limit: number) {
  if (!seenStore()) return { items: [], concurrency: 0 };
  const givesWay = isUnderPressure();
  if (givesWay) await sleep(BACKPRESSURE.everyMs);
  const wanted = givesWay ? BACKPRESSURE.files : limit;
  const mayCopy = !inUse.trouble;
  const takenIds = taken.map(({ id }) => id);
  const source = await requireSourceById(sourceId);
  const due = await db().$queryRaw<Omit<DueFile, "source">[]>`
    SELECT id, job_id AS "jobId", key, state = 'removed' AS "isRemoved", output, sha256,
      content_type AS "contentType", failures, dead_ends AS "deadEnds"
    FROM (
      SELECT *, row_number() OVER (ORDER BY deadline) AS turn FROM (
        SELECT * FROM files
        WHERE source_id = ${sourceId} AND state = 'waiting' AND due_at IS NULL AND id <> ALL (${takenIds}::uuid[])
        ORDER BY deadline LIMIT ${mayCopy ? wanted : 0}) AS untried
      UNION ALL
      SELECT *, row_number() OVER (ORDER BY state = 'failed', deadline) FROM (
        SELECT * FROM files
        WHERE source_id = ${sourceId} AND due_at <= now() AND (${mayCopy} OR state = 'removed')
          AND id <> ALL (${takenIds}::uuid[])
        ORDER BY due_at LIMIT ${wanted}) AS due_again
    ) AS due
    ORDER BY state <> 'removed', turn, deadline LIMIT ${wanted}`;
  return { items: due.map((file) => ({ ...file, source })), concurrency: CONCURRENCY };
}
