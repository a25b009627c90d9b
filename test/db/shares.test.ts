import { expect, onTestFinished, test } from "vitest";
import { errorResponse } from "@/lib/api/error-response";
import { settings } from "@/lib/common/settings";
import { db, enginePool, inBackground, ingestDb } from "@/lib/db/client";
import { poolOf, shareSizes } from "@/lib/db/shares";
import { useDatabase } from "../support/database";

useDatabase();

test.each([
  ["all", ["ingest", "pages", "work", "engine"]],
  ["web", ["ingest", "pages"]],
  ["worker", ["ingest", "pages", "work", "engine"]],
] as const)(
  "the shares of the role %s add up to the setting, and none that it needs is empty",
  (role, needed) => {
    for (let dbConnections = 6; dbConnections <= 200; dbConnections++) {
      const sizes = shareSizes({ ...settings(), role, dbConnections });
      expect(Object.values(sizes).reduce((sum, size) => sum + size)).toBe(dbConnections);
      expect(needed.filter((share) => sizes[share] < 1)).toEqual([]);
    }
  },
);

test("the server knows each share's limits on statements, lock waits and idle transactions", async () => {
  const limitsOf = async (client = db()) =>
    (
      await client.$queryRaw<{ value: string }[]>`
        SELECT current_setting(name) AS value
        FROM unnest(ARRAY['statement_timeout', 'lock_timeout', 'idle_in_transaction_session_timeout']) AS name`
    ).map(({ value }) => value);
  expect(await limitsOf(ingestDb())).toEqual(["4500ms", "4s", "3s"]);
  expect(await limitsOf()).toEqual(["30s", "10s", "3s"]);
  expect(await inBackground(limitsOf)).toEqual(["1min", "10s", "3s"]);
  expect((await enginePool().query("SHOW lock_timeout")).rows).toEqual([{ lock_timeout: "1s" }]);
});

test("a request that finds no free connection gets a 503 that says so, while other work goes on", async () => {
  const taken = await Promise.all(
    Array.from({ length: shareSizes().pages }, () => poolOf("pages").connect()),
  );
  onTestFinished(() => {
    for (const connection of taken) connection.release();
  });
  const requests = [db().job.count(), db().$queryRaw`SELECT 1`, db().$transaction(async () => {})];
  const replies = Promise.all(
    requests.map((request) => request.then(() => Response.json({}), errorResponse)),
  );
  expect(await inBackground(async () => db().job.count())).toBe(0);
  for (const reply of await replies) {
    expect([reply.status, reply.headers.get("retry-after")]).toEqual([503, "5"]);
    expect((await reply.json()).error.message).toContain("no free connection");
  }
});
