import { expect, test } from "vitest";
import { db, type Queryable } from "@/lib/db/client";
import { readFeed } from "@/lib/forwarding/feed";
import { REBASE_OUTCOME_FEED } from "@/lib/forwarding/feed-restore";
import { storeArrivals } from "@/lib/ingest/store";
import { readBody } from "@/lib/providers/read-body";
import { requireSource } from "@/lib/sources/cache";
import { deliver, sumeJob } from "../ingest/support";
import { query } from "../support/postgres";
import { until } from "../support/waiting";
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
  expect(await readFeed(cursor, 50)).toEqual({ data: [], nextCursor: cursor });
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
