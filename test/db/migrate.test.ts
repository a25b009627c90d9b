import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "@/lib/common/package-root";
import { knownMigrations, migrate, ownObjects } from "@/lib/db/migrate";
import { createDatabase, query } from "../support/postgres";

test("instances that start together on an empty database apply each migration once", async () => {
  const url = await createDatabase("TEMPLATE template0");
  await Promise.all(Array.from({ length: 4 }, () => migrate(url)));
  const history = await query(url, "SELECT migration_name FROM _prisma_migrations ORDER BY 1");
  expect(history.map((row) => row.migration_name)).toEqual(knownMigrations());
  expect(await query(url, "SELECT FROM graphile_worker.jobs")).toEqual([]);
});

test("a database from a newer Landfall is refused", async () => {
  const url = await createDatabase();
  await query(
    url,
    "INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at) VALUES ('x', '', '29990101_next', now())",
  );
  await expect(migrate(url)).rejects.toThrow(/does not know \(29990101_next\)/);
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
