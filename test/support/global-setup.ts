import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { proxyVariables } from "@/lib/common/proxy-variables";
import { migrate } from "@/lib/db/migrate";
import { startPrivatePostgres } from "@/lib/runtime/postgres/cluster";
import { build } from "@/scripts/build-steps.js";

/** One throwaway Postgres for the whole run, with a migrated template that each test file clones. */
export default async function setUp() {
  // No proxy may carry a test off this machine. Node itself may have read the variables already, but rereads no_proxy.
  for (const name of Object.keys(proxyVariables.shape)) delete process.env[name];
  process.env.no_proxy = "*";
  // Made-up links name other hosts, so a test that copies turns this on for itself.
  process.env.LANDFALL_FILES = "off";
  await build(["client"]);
  const dataDir = mkdtempSync(join(tmpdir(), "landfall-test-"));
  const postgres = await startPrivatePostgres(dataDir);
  const tearDown = async () => {
    await postgres.stop();
    rmSync(dataDir, { recursive: true, force: true });
  };
  try {
    const client = new pg.Client(postgres.url);
    await client.connect();
    await client.query("CREATE DATABASE migrated");
    await client.end();
    await migrate(postgres.url.replace("/postgres?", "/migrated?"));
  } catch (error) {
    await tearDown();
    throw error;
  }
  process.env.TEST_POSTGRES_URL = postgres.url;
  process.env.TEST_RUN_DIR = dataDir;
  return tearDown;
}
