import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { db } from "@/lib/db/client";
import type { Claim } from "@/lib/work/claim";
import { startEngine } from "@/lib/work/engine";
import { wake } from "@/lib/work/wake";
import type { Work } from "@/lib/work/work";
import { query, useDatabase } from "../support/database";
import { until } from "../support/waiting";

const database = useDatabase({ LANDFALL_LOG_LEVEL: "silent" });

async function engines(count: number, work: Work) {
  const stops = await Promise.all(Array.from({ length: count }, () => startEngine([work])));
  onTestFinished(async () => void (await Promise.all(stops.map((stop) => stop()))));
}

/** Work on one key that is always due, and goes on until its claim ends. */
function endless(name: string) {
  const claims: Claim[] = [];
  async function run(claim: Claim) {
    claims.push(claim);
    while (claim.carryOn) await claim.bell.wait(50);
  }
  return { claims, work: { name, everyMs: 100, dueKeys: async () => [1], run } };
}

test("instances never work on one key at once, and go on after a failure", async () => {
  const seen = { runs: 0, peak: 0, active: { a: 0, b: 0 } as Record<string, number> };
  async function run({ key }: Claim) {
    seen.peak = Math.max(seen.peak, ++seen.active[key]);
    await query(database.url, "SELECT pg_sleep(0.12)");
    seen.active[key]--;
    if (++seen.runs === 1) throw new Error("Once");
  }
  await engines(3, { name: "keys", everyMs: 60, dueKeys: async () => ["a", "b"], run });
  await until(() => seen.runs > 12);
  expect(seen.peak).toBe(1);
});

test("periodic work runs once in a period, however many instances there are", async () => {
  let runs = 0;
  await engines(3, { name: "periodic", everyMs: 1000, run: async () => runs++ });
  await until(() => runs >= 3);
  const jobs = await query(
    database.url,
    "SELECT date_trunc('second', created_on)::text AS second FROM landfall_work.job WHERE singleton_key = 'periodic:'",
  );
  expect(jobs.length).toBeGreaterThanOrEqual(3);
  expect(new Set(jobs.map(({ second }) => second)).size).toBe(jobs.length);
});

test("a wake-up starts work that would otherwise be looked for in an hour", async () => {
  const due: string[] = [];
  const seen = { looks: 0, done: [] as string[] };
  const dueKeys = async () => (seen.looks++ ? due.splice(0) : []);
  await engines(1, {
    name: "woken",
    everyMs: 3_600_000,
    dueKeys,
    run: async ({ key }) => seen.done.push(key),
  });
  await until(() => seen.looks);
  due.push("now");
  wake("woken");
  await until(() => seen.done.length);
  expect(seen.done).toEqual(["now"]);
});

test("a claim that has been taken over undoes its transaction, and the key is claimed anew", async () => {
  const { claims, work } = endless("fenced");
  await engines(1, work);
  const claim = await until(() => claims[0]);
  const write = (id: number) =>
    db().$transaction(async (client) => {
      await client.retention.create({ data: { id } });
      await claim.fence(client);
    });
  await write(1);
  await query(database.url, "UPDATE landfall_work.job SET state = 'failed' WHERE singleton_key = 'fenced:1'");
  await expect(write(2)).rejects.toThrow("taken over");
  expect(await db().retention.findMany({ select: { id: true } })).toEqual([{ id: 1 }]);
  await until(() => claims.length === 2);
});

test("cut off from the database, a claim ends by its own clock, and work resumes when it is back", async () => {
  const name = new URL(database.url).pathname.slice(1);
  const onServer = (sql: string) => query(process.env.TEST_POSTGRES_URL!, sql);
  const { claims, work } = endless("outage");
  await engines(1, work);
  const claim = await until(() => claims[0]);

  await onServer(`ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
  await onServer(`SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '${name}'`);
  await once(claim.lost, "abort");
  expect(claim.carryOn).toBe(false);
  await onServer(`ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
  await until(() => claims[1]?.carryOn, 40_000);
});
