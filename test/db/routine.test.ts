import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { db, ingestDb } from "@/lib/db/client";
import { defineRoutine, dropSupersededRoutines } from "@/lib/db/routine";
import { query, useDatabase } from "../support/database";
import { until } from "../support/waiting";

const database = useDatabase();

const adding = (name: string, addend: number) =>
  defineRoutine({
    name,
    parameters: "given int",
    returns: "sum int",
    body: `RETURN QUERY SELECT given + ${addend};`,
  });

const countNamed = async (start: string) =>
  (await query(database.url, "SELECT FROM pg_proc WHERE starts_with(proname, $1)", [start])).length;

const create = (name: string, opening: string) =>
  query(
    database.url,
    `CREATE FUNCTION ${name}(a int) RETURNS void LANGUAGE plpgsql AS '${opening}\nBEGIN END'`,
  );

test("an older text is dropped, and an instance that still calls it makes it again unnoticed", async () => {
  const [older, newer] = [adding("add", 1), adding("add", 2)];
  await older(db(), 0);
  await newer(db(), 0);
  await adding("add_more", 3)(db(), 0);
  for (const client of [db(), ingestDb()]) {
    await dropSupersededRoutines();
    expect([await countNamed("add_more_"), await countNamed("add_")]).toEqual([1, 2]);
    expect([await older(client, 0), await newer(client, 0)]).toEqual([[{ sum: 1 }], [{ sum: 2 }]]);
    expect(await countNamed("add_")).toBe(3);
  }
});

test("the released routines go once no released instance is connected, and another app's stay", async () => {
  const released = " #variable_conflict use_column";
  await create("store_rejections_0123456789ab", released);
  await query(database.url, "CREATE SCHEMA other");
  await create("other.store_arrivals_0123456789ab", released);
  await create("outcome_feed_0123456789ab", "");
  for (const name of ["theirs_0123456789ab", "theirs_ba9876543210"]) await create(name, released);

  const instance = new pg.Client({ connectionString: database.url, application_name: "landfall" });
  onTestFinished(() => instance.end());
  await instance.connect();
  await dropSupersededRoutines();
  expect(await countNamed("store_rejections_")).toBe(1);

  await instance.end();
  await until(() => dropSupersededRoutines().then(async () => (await countNamed("store_rejections_")) === 0));
  expect(await Promise.all(["store_arrivals_", "outcome_feed_", "theirs_"].map(countNamed))).toEqual([
    1, 1, 2,
  ]);
});

test.each(["jobs", "polls", "retry_claims"])(
  "a plan made while %s is empty finds a job's row by its key",
  async (table) => {
    const plan = defineRoutine<{ line: string }>({
      name: `plan_of_${table}`,
      parameters: "",
      returns: "line text",
      body: `RETURN QUERY EXPLAIN SELECT * FROM unnest('{1, 2}'::int[], '{a, b}'::text[]) AS wanted (source_id, job_id), LATERAL (
      SELECT * FROM ${table} WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id) LIMIT 1) AS found;`,
    });
    expect(JSON.stringify(await plan(db()))).toContain(`using ${table}_pkey`);
  },
);
