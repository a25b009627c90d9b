import { beforeAll, expect, test } from "vitest";
import { closeDb, db } from "@/lib/db/client";
import { deliveryGroups } from "@/lib/deliveries/groups";
import { countUnsettled } from "@/lib/deliveries/needs-attention";
import { jobFilterSchema } from "@/lib/jobs/filter-schema";
import { listJobs } from "@/lib/jobs/list";
import { sourceStates } from "@/lib/monitoring/gauges";
import { findCopies } from "@/lib/retention/copies";
import { activityOf } from "@/lib/sources/activity";
import { allSources, requireSource } from "@/lib/sources/cache";
import { query, useDatabase } from "../support/database";
import { until } from "../support/waiting";

const database = useDatabase();
const JOBS = 10_000;

/** One provider and one model, and nothing has gone wrong. The statistics then say that every row matches. */
beforeAll(async () => {
  const { id } = await requireSource("sume");
  await query(
    database.url,
    `ALTER TABLE jobs SET (autovacuum_enabled = false);
     ALTER TABLE deliveries SET (autovacuum_enabled = false);
     INSERT INTO jobs (source_id, job_id, created_at, updated_at, outcome, raw_event, model)
     SELECT ${id}, 'job_' || n, now() - (${JOBS} - n) * interval '1 s', now(), 'completed', 'job.completed', 'only'
     FROM generate_series(1, ${JOBS}) AS n;
     INSERT INTO deliveries (id, source_id, received_at, verdict, job_id, headers, body, body_size)
     SELECT ('f' || lpad(to_hex(seq), 31, '0'))::uuid, source_id, created_at, 'accepted', job_id, '{}', '{}', 2
     FROM jobs ORDER BY seq;
     ANALYZE jobs, deliveries`,
  );
});

/** A connection reports what it has read as it ends. */
async function rowsReadSoFar(): Promise<number> {
  await closeDb();
  const others = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`;
  await until(async () => (await query(database.url, others)).length === 0);
  const [{ rows }] = await query(
    database.url,
    `SELECT sum(seq_tup_read + idx_tup_fetch)::int AS rows FROM pg_stat_user_tables WHERE relname IN ('jobs', 'deliveries')`,
  );
  return rows;
}

const list = (filter: object) => () => listJobs(jobFilterSchema.parse(filter), { limit: 50 });

test.each(
  Object.entries({
    "the list of jobs": list({}),
    "the newest job": () => listJobs({}, { limit: 1 }),
    "a source with no jobs": list({ source: "openrouter" }),
    "an outcome that no job has": list({ outcome: "failed" }),
    "a model that no job has": list({ model: "other" }),
    "an erasure's search": async () =>
      findCopies([{ sourceId: (await requireSource("sume")).id, jobId: "job_1" }]),
    "the groups of rejections": deliveryGroups,
    "what needs attention": async () => countUnsettled(await allSources(), 1_000),
    "a quiet source's activity": async () => activityOf((await requireSource("openrouter")).id),
    "the sources' gauges": sourceStates,
  }),
)("%s reads no more than a page or two of a history that is all alike", async (_, read) => {
  const before = await rowsReadSoFar();
  await read();
  expect((await rowsReadSoFar()) - before).toBeLessThan(JOBS / 20);
});

test("the count of rows read sees a scan", async () => {
  const before = await rowsReadSoFar();
  await list({ q: "§" })();
  expect((await rowsReadSoFar()) - before).toBeGreaterThanOrEqual(JOBS);
});

test("a server with Postgres's own defaults plans Landfall's queries as the private one does", async () => {
  await closeDb();
  await query(
    database.url,
    `DO $$ BEGIN EXECUTE format('ALTER DATABASE %1$I SET jit = on; ALTER DATABASE %1$I SET random_page_cost = 4',
       current_database()); END $$`,
  );
  expect(
    await db().$queryRaw`SELECT current_setting('jit') AS jit, current_setting('random_page_cost') AS cost`,
  ).toEqual([{ jit: "off", cost: "1.1" }]);
});
