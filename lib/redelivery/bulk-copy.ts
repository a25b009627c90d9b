import { keepItems } from "@/lib/bulk/items";
import { db, type Queryable } from "@/lib/db/client";
import { type JobKey, keyRows } from "@/lib/db/job-keys";
import { queueFilesOf, wakeCopiers } from "@/lib/files/queue";
import { allSources } from "@/lib/sources/cache";
import type { RunKind } from "@/lib/work/runs";
import { nextTargets, type Targets } from "./targets";

/** The jobs are locked meanwhile, and one can have a thousand outputs. */
const PAGE_SIZE = 100;

function resultsOf(client: Queryable, jobs: JobKey[], optedOut: number[]) {
  return client.$queryRaw<(JobKey & { result: string })[]>`
    SELECT source_id AS "sourceId", job_id AS "jobId", CASE WHEN source_id = ANY (${optedOut}::int[]) THEN 'opted_out' ELSE (
      SELECT CASE WHEN bool_or(state = 'waiting') THEN 'copying' WHEN bool_or(state = 'kept') THEN 'already_kept'
        ELSE 'nothing_to_copy' END
      FROM files WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id)) END AS result
    FROM ${keyRows(jobs)} AS wanted`;
}

export const copyKind: RunKind<Targets, string> = {
  name: "copy_files",
  async step({ id, filter, cursor, createdAt, save }) {
    const { data, nextCursor } = await nextTargets(filter, { cursor, limit: PAGE_SIZE, asOf: createdAt });
    const optedOut = (await allSources()).filter((source) => !source.copyFiles).map((source) => source.id);
    const saved = await db().$transaction(async (client) => {
      await queueFilesOf(
        client,
        data.filter(({ sourceId }) => !optedOut.includes(sourceId)),
      );
      const tallies = await keepItems(client, id, await resultsOf(client, data, optedOut));
      return save({ cursor: nextCursor, tallies, finished: nextCursor === null }, client);
    });
    wakeCopiers();
    return saved;
  },
};
