import { readFileSync } from "node:fs";
import pg from "pg";
import { afterEach, expect, test } from "vitest";
import { backfillingFacts } from "@/lib/backfill/work";
import { resetSettings } from "@/lib/common/settings";
import { closeDb } from "@/lib/db/client";
import { migrate } from "@/lib/db/migrate";
import { openBackup } from "@/lib/runtime/backup/format";
import { restoreBackup } from "@/lib/runtime/backup/restore";
import { sourcesChanged } from "@/lib/sources/cache";
import { createDatabase, query } from "../support/postgres";
import { doDue } from "../support/work";
import { BACKUP, loadDump } from "../upgrade/release";

afterEach(closeDb);

async function upgrade(url: string) {
  await loadDump(url);
  await migrate(url);
}

async function restore(url: string) {
  const client = new pg.Client(url);
  await client.connect();
  const options = { force: false, onRows() {}, async beforeCommit() {} };
  await restoreBackup(client, await openBackup(BACKUP), options).finally(() => client.end());
}

test.each([
  ["data folder", upgrade],
  ["backup", restore],
])("the jobs in a %s of 0.1.0 are filled in, once", async (_, open) => {
  const url = await createDatabase("TEMPLATE template0");
  await open(url);
  const key = readFileSync("test/upgrade/0.1.0/secret-key", "utf8").trim();
  Object.assign(process.env, { DATABASE_URL: url, LANDFALL_SECRET_KEY: key });
  resetSettings();
  sourcesChanged();
  const erased = () => query(url, "SELECT * FROM jobs WHERE erased_at IS NOT NULL ORDER BY seq");
  const erasedBefore = await erased();

  await doDue(backfillingFacts);

  const jobs = await query(
    url,
    `SELECT provider, via, prompt, duration_seconds IS NOT NULL AS timed FROM jobs JOIN sources ON id = source_id
     WHERE prompt IS NOT NULL OR duration_seconds IS NOT NULL GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3`,
  );
  const [prompt, odd] = ["A kite over the sea", "Zoë's \\ kite 🪁"];
  expect(jobs).toEqual([
    { provider: "fal", via: "webhook", prompt: odd, timed: false },
    { provider: "replicate", via: "poll", prompt, timed: true },
    { provider: "replicate", via: "webhook", prompt, timed: true },
    { provider: "replicate", via: "webhook", prompt: odd, timed: true },
  ]);
  const categories = await query(
    url,
    "SELECT DISTINCT error ->> 'category' AS category FROM jobs WHERE error IS NOT NULL AND erased_at IS NULL ORDER BY 1",
  );
  expect(categories.map(({ category }) => category)).toEqual(["invalid_input", "provider_error"]);
  expect(await erased()).toEqual(erasedBefore);
  await migrate(url);
  expect(await backfillingFacts.dueKeys!()).toEqual([]);
});
