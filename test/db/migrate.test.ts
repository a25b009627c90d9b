import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { PACKAGE_ROOT } from "@/lib/common/package-root";
import { checksumOf, knownMigrations, migrate, ownObjects } from "@/lib/db/migrate";
import { createDatabase, query } from "../support/postgres";

test("instances that start together on an empty database apply each migration once", async () => {
  const url = await createDatabase("TEMPLATE template0");
  await Promise.all(Array.from({ length: 4 }, () => migrate(url)));
  const history = await query(url, "SELECT migration_name FROM _prisma_migrations ORDER BY 1");
  expect(history.map((row) => row.migration_name)).toEqual(knownMigrations());
});

test("a database from a newer Landfall is refused", async () => {
  const url = await createDatabase();
  await query(
    url,
    "INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at) VALUES ('x', '', '29990101_next', now())",
  );
  await expect(migrate(url)).rejects.toThrow(/does not know \(29990101_next\)/);
});

test("released migrations are never edited", () => {
  const released = {
    "20270102000000_ingest": "5298c5a9460b9c326017f3e427558ceaf7c02d79124d72e69d5d99eb5fbefc9a",
    "20270102000100_history": "761978731d114278cc12d1e8fdbca411d36f3c1802254e53074d9ec4f6d80fb9",
    "20270102000200_bulk": "84581d0edcc2146413c204453d2c5fae37cd447e1f3979ceb2860899c1d81e28",
    "20270102000300_polling": "0e30fb77438f01377abb324a8b6f4152707c5d323c94a91cb9239e6eb9a21c9a",
    "20270102000400_forwarding": "c202338c7c9badea26f8f9e037e38e0e4fca926dc1b7316d8bf88e016c529f50",
    "20270102000500_access": "2136b26113e5e090c56296ced601c63a7bf3bcf17411a3f7ee735c3753dbc9da",
  };
  const first = knownMigrations().slice(0, Object.keys(released).length);
  expect(Object.fromEntries(first.map((name) => [name, checksumOf(name)]))).toEqual(released);
});

/** The runner of a copy of Landfall whose migrations have been rewritten. */
async function runnerOfCopy(rewrite: (sql: string) => string) {
  const root = mkdtempSync(join(tmpdir(), "landfall-copy-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  cpSync(join(PACKAGE_ROOT, "prisma"), join(root, "prisma"), { recursive: true });
  for (const name of knownMigrations()) {
    const file = join(root, "prisma/migrations", name, "migration.sql");
    writeFileSync(file, rewrite(readFileSync(file, "utf8")));
  }
  vi.resetModules().doMock("@/lib/common/package-root", () => ({ PACKAGE_ROOT: root }));
  return (await import("@/lib/db/migrate")).migrate;
}

test("a migration that has changed since it was applied is refused", async () => {
  const migrateEdited = await runnerOfCopy((sql) => `${sql}-- edited`);
  await expect(migrateEdited(await createDatabase())).rejects.toThrow(/20270102000000_ingest has changed/);
});

test("CRLF line ends are no change, in the files or in what an earlier release summed", async () => {
  const toCrlf = (sql: string) => sql.replace(/\r?\n/g, "\r\n");
  const url = await createDatabase();
  const [name = ""] = knownMigrations();
  const sql = readFileSync(join(PACKAGE_ROOT, "prisma/migrations", name, "migration.sql"), "utf8");
  const checksum = createHash("sha256").update(toCrlf(sql)).digest("hex");
  await query(url, "UPDATE _prisma_migrations SET checksum = $1 WHERE migration_name = $2", [checksum, name]);
  await expect(migrate(url)).resolves.toBeUndefined();
  await expect((await runnerOfCopy(toCrlf))(url)).resolves.toBeUndefined();
});

test("a failed migration leaves the database as it was", async () => {
  const url = await createDatabase("TEMPLATE template0");
  await query(url, "CREATE TABLE sources (theirs int)");
  await expect(migrate(url)).rejects.toThrow(/rolled back: relation "sources" already exists/);
  const tables = await query(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
  expect(tables).toEqual([{ tablename: "sources" }]);
});

test("every table, view, function and enum that the migrations make is known to backup and restore", async () => {
  const made = await query(
    await createDatabase(),
    `SELECT name FROM (
       SELECT oid, relname AS name, relnamespace AS schema FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm')
       UNION ALL SELECT oid, proname, pronamespace FROM pg_proc
       UNION ALL SELECT oid, typname, typnamespace FROM pg_type WHERE typtype IN ('e', 'd')
     ) AS objects
     WHERE schema = 'public'::regnamespace AND name <> '_prisma_migrations'
       AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')`,
  );
  expect(made).toContainEqual({ name: "deliveries" });
  expect(ownObjects().map(({ name }) => name)).toEqual(expect.arrayContaining(made.map(({ name }) => name)));
  const dropped = { kind: "TABLE", name: "heartbeat" };
  expect(ownObjects()).not.toContainEqual(dropped);
  expect(ownObjects(knownMigrations().slice(0, 6))).toContainEqual(dropped);
});

test("the Prisma schema describes what the migrations make", async () => {
  const DATABASE_URL = await createDatabase();
  // Prisma has to report this, and nothing else.
  await query(DATABASE_URL, "CREATE TABLE stray (id int)");
  const { stdout } = await promisify(execFile)(
    "node_modules/.bin/prisma",
    ["migrate", "diff", "--from-config-datasource", "--to-schema", "prisma/schema", "--script"],
    { cwd: PACKAGE_ROOT, env: { ...process.env, DATABASE_URL, CHECKPOINT_DISABLE: "1" } },
  );
  expect(stdout.replace(/^--.*$/gm, "").trim()).toBe('DROP TABLE "stray";');
});

test.each([
  [["drain_destination", "bulk"], 0],
  [["drain_destination", "send_email"], 1],
])("with the tasks %j, %d schemas of the old task queue are left", async (tasks, left) => {
  const url = await createDatabase("TEMPLATE template0");
  await query(
    url,
    "CREATE SCHEMA graphile_worker; CREATE TABLE graphile_worker._private_tasks (identifier text)",
  );
  await query(url, "INSERT INTO graphile_worker._private_tasks SELECT unnest($1::text[])", [tasks]);
  await migrate(url);
  expect(await query(url, "SELECT FROM pg_namespace WHERE nspname = 'graphile_worker'")).toHaveLength(left);
});
