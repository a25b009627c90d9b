import { afterAll, beforeAll } from "vitest";
import { resetSettings } from "@/lib/common/settings";
import { closeDb } from "@/lib/db/client";
import { prepareSources } from "@/lib/sources/prepare";
import { createDatabase, TEST_SECRET_KEY } from "./postgres";

export { createDatabase, query, TEST_SECRET_KEY } from "./postgres";

/**
 * Call at the top of a test file, so that its tests can use lib functions in-process on a database of their own.
 * `url` is set once the tests run.
 */
export function useDatabase(env: Record<string, string> = {}) {
  const database = { url: "" };
  beforeAll(async () => {
    database.url = await createDatabase();
    Object.assign(process.env, { DATABASE_URL: database.url, LANDFALL_SECRET_KEY: TEST_SECRET_KEY }, env);
    resetSettings();
    await prepareSources();
  });
  afterAll(() => closeDb());
  return database;
}
