import fc from "fast-check";
import { expect, test } from "vitest";
import { db, type Queryable } from "@/lib/db/client";
import { recoverDelivery } from "@/lib/deliveries/recovery/recover-one";
import { readFeed } from "@/lib/forwarding/feed";
import { STRETCH } from "@/lib/forwarding/feed-entries";
import { REBASE_OUTCOME_FEED } from "@/lib/forwarding/feed-restore";
import { storeArrivals } from "@/lib/ingest/store";
import { expectJobs } from "@/lib/polling/expect";
import { readBody } from "@/lib/providers/read-body";
import { requireSource } from "@/lib/sources/cache";
import { addSecret } from "@/lib/sources/update";
import { completed, hoursAgo, send, sumeSource } from "../deliveries/support";
import { deliver, sumeJob, video } from "../ingest/support";
import { query } from "../support/postgres";
import { until } from "../support/waiting";
import { feedCursor } from "./notice-support";
import { useForwarding } from "./support";

const { addApp } = useForwarding();

const jobIdsOf = (data: { body: string }[]) => data.map(({ body }) => JSON.parse(body).data.jobId);

/** Other test files' transactions delay the feed, so this reads on until it has enough. */
async function follow(cursor: string, count: number) {
  const data: { webhookId: string; body: string }[] = [];
  await until(async () => {
    const page = await readFeed(cursor, 2);
    data.push(...page.data);
    cursor = page.nextCursor;
    return data.length >= count;
  });
  return { data, jobIds: jobIdsOf(data), cursor };
}

async function fromNow() {
  await until(async () => {
    const open = await db().$queryRaw<unknown[]>`
      SELECT 1 FROM outcome_changes WHERE xid >= pg_snapshot_xmin(pg_current_snapshot())::text::bigint`;
    return open.length === 0;
  });
  return (await readFeed(undefined, 50)).nextCursor;
}

async function storeIn(client: Queryable, jobId: string) {
  const source = await requireSource("sume");
  const body = Buffer.from(JSON.stringify(sumeJob(jobId)));
  const reading = readBody(source.provider, body, {}, source) as any;
  await storeArrivals([{ source, poll: { body, at: new Date() }, reading }], client);
}

test("the feed starts from now, and gives each forward's exact text and id, oldest first", async () => {
  await deliver("sume", sumeJob("earlier"));
  const start = await fromNow();
  const app = await addApp();
  for (const jobId of ["a", "b", "a", "c"]) await deliver("sume", sumeJob(jobId));

  const { data, jobIds, cursor } = await follow(start, 3);
  expect(jobIds).toEqual(["a", "b", "c"]);
  await until(() => app.accepted.length === 3);
  expect(data).toEqual(expect.arrayContaining(app.accepted.map(({ id, body }) => ({ webhookId: id, body }))));
  expect(await readFeed(cursor, 50)).toEqual({ data: [], nextCursor: cursor, caughtUp: true });
  await expect(readFeed("nonsense", 50)).rejects.toThrow("cursor");
});

test("nothing is missed when commits finish out of order", async () => {
  let cursor = await fromNow();
  await db().$transaction(async (slow) => {
    await storeIn(slow, "began-first");
    await db().$transaction((quick) => storeIn(quick, "committed-first"));
    const page = await readFeed(cursor, 50);
    expect(page.data).toEqual([]);
    cursor = page.nextCursor;
  });
  expect((await follow(cursor, 2)).jobIds).toEqual(["began-first", "committed-first"]);
});

test("a cursor keeps its place across a restore, and one that is older starts over", async () => {
  const start = await fromNow();
  for (const jobId of ["seen", "unseen"]) await deliver("sume", sumeJob(jobId));
  const { nextCursor } = (await until(async () => {
    const page = await readFeed(start, 1);
    return page.data.length > 0 && page;
  })) as any;

  await query(process.env.DATABASE_URL!, REBASE_OUTCOME_FEED);
  await deliver("sume", sumeJob("restored"));
  expect((await follow(nextCursor, 2)).jobIds).toEqual(["unseen", "restored"]);

  await query(process.env.DATABASE_URL!, REBASE_OUTCOME_FEED);
  expect((await readFeed(nextCursor, 200)).data).toHaveLength(await db().outcomeChange.count());
});

/** The jobs on each page, until the reader has caught up. */
async function pagesFrom(start: string | undefined, options: Parameters<typeof readFeed>[3], types?: any) {
  await feedCursor();
  const pages: string[][] = [];
  for (let cursor = start; ; ) {
    const page = await readFeed(cursor, 200, types, options);
    pages.push(jobIdsOf(page.data));
    if (page.caughtUp) return pages;
    cursor = page.nextCursor;
  }
}

test("filters leave out other sources' jobs, and those that lack any of the metadata", async () => {
  const start = await feedCursor();
  await deliver("sume", sumeJob("test-7"), { query: "customer=test&order=7" });
  await deliver("sume", sumeJob("real"), { query: "customer=acme&order=7" });
  await deliver("sume", sumeJob("unlabelled"));
  await deliver("openrouter", video("clip", "failed"), { query: "customer=test" });
  await expectJobs([{ source: await requireSource("sume"), jobId: "number", metadata: { order: 7 } }]);
  await deliver("sume", sumeJob("number"));

  const customer = { key: "customer", value: "test" };
  const order = { key: "order", value: "7" };
  expect(await pagesFrom(start, { sources: ["openrouter"] })).toEqual([["clip"]]);
  expect(await pagesFrom(start, { metadata: [customer] })).toEqual([["test-7", "clip"]]);
  expect(await pagesFrom(start, { metadata: [order] })).toEqual([["test-7", "real", "number"]]);
  expect(await pagesFrom(start, { metadata: [customer, order] })).toEqual([["test-7"]]);
  expect(await pagesFrom(start, { metadata: [customer] }, ["job.failed"])).toEqual([["clip"]]);
  expect(await pagesFrom(start, { metadata: [{ key: '"', value: "\\" }] })).toEqual([[]]);
  await expect(pagesFrom(start, { sources: ["sume", "smue"] })).rejects.toThrow('no source named "smue"');
});

test("a filtered page ends after a stretch, but with no filter only the last page can be empty", async () => {
  const start = await feedCursor();
  await db().$executeRaw`
    INSERT INTO outcome_changes (xid, source_id, job_id, event_key)
    SELECT pg_current_xact_id()::text::bigint, 0, 'gone', 'gone' FROM generate_series(1, ${STRETCH}::int)`;
  await deliver("sume", sumeJob("far"));
  expect(await pagesFrom(start, { sources: ["sume"] })).toEqual([[], ["far"]]);
  expect(await pagesFrom(start, {})).toEqual([["far"]]);
});

test("since goes by when Landfall learned of an outcome, through recoveries, imports and restores", async () => {
  await db().$executeRaw`TRUNCATE outcome_changes, feed_notices`;
  const since = async (time: Date, types?: any) =>
    (await pagesFrom(undefined, { since: time }, types)).flat();
  expect(await since(new Date(0))).toEqual([]);

  const [slug, locked] = [await sumeSource("right"), await sumeSource()];
  const history = Array.from({ length: 70 }, (_, index) => ({
    id: `past-${index}`,
    at: hoursAgo(70 - index),
  }));
  for (const { id, at } of history) await send(slug, "right", completed(id), { receivedAt: at });
  // More of them than the search looks back over, so that their old times would mislead it.
  const recovered = Array.from({ length: 60 }, (_, index) => `recovered-${index}`);
  const rejected = await Promise.all(
    recovered.map((id) => send(locked, "right", completed(id), { receivedAt: hoursAgo(100) })),
  );
  await addSecret(locked, "right");
  for (const { deliveryId } of rejected) await recoverDelivery(deliveryId);
  await query(process.env.DATABASE_URL!, REBASE_OUTCOME_FEED);
  await storeIn(db(), "imported");
  await db().$executeRaw`UPDATE events SET occurred_at = ${hoursAgo(200)} WHERE job_id = 'imported'`;

  const aroundAJob = fc.tuple(fc.constantFrom(...history), fc.constantFrom(-1, 0, 1));
  await fc.assert(
    fc.asyncProperty(aroundAJob, async ([job, offset]) => {
      const time = new Date(job.at.getTime() + offset);
      const past = history.filter(({ at }) => at >= time).map(({ id }) => id);
      expect(await since(time)).toEqual([...past, ...recovered, "imported"]);
    }),
    { seed: 1, numRuns: 12 },
  );
  expect(await since(new Date(0))).toHaveLength(131);
  expect(await since(hoursAgo(-1))).toEqual([]);

  await db().$executeRaw`UPDATE jobs SET cost_usd = 1 WHERE job_id = 'past-0'`;
  await db().$executeRaw`UPDATE feed_notices SET due_at = now(), noticed_at = ${hoursAgo(-2)}`;
  expect(await since(hoursAgo(-1), ["job.completed", "job.updated"])).toEqual(["past-0"]);
});
