import { createHash, randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type pg from "pg";
import { PACKAGE_ROOT } from "@/lib/common/package-root";
import { beginMaintenance, withClient } from "./connection";

const MIGRATIONS_DIR = join(PACKAGE_ROOT, "prisma", "migrations");

/** The number that Prisma's own command locks, so the two exclude each other. */
const MIGRATION_LOCK = 72707369;

const HISTORY_TABLE = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;

export function knownMigrations(): string[] {
  return readdirSync(MIGRATIONS_DIR, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => entry.name)
    .sort();
}

const readMigration = (name: string) =>
  readFileSync(join(MIGRATIONS_DIR, name, "migration.sql"), "utf8").replaceAll("\r\n", "\n");

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

export const checksumOf = (name: string) => sha256(readMigration(name));

/** Release 0.1.0 summed the file as it was, which in some checkouts had CRLF line ends. */
const isUnchanged = (name: string, checksum: string) =>
  checksum === checksumOf(name) || checksum === sha256(readMigration(name).replaceAll("\n", "\r\n"));

/** What these migrations leave behind, so that backup and restore touch nothing else in a shared database. */
export function ownObjects(migrations = knownMigrations()): { kind: string; name: string }[] {
  const change =
    /^(CREATE|DROP) (?:OR REPLACE |UNLOGGED )?(TABLE|VIEW|FUNCTION|TYPE|SEQUENCE) (?:IF (?:NOT )?EXISTS )?"?(\w+)/gim;
  const statements = migrations.flatMap((migration) => [...readMigration(migration).matchAll(change)]);
  const objects = new Map<string, { kind: string; name: string }>();
  for (const [, verb = "", kind = "", name = ""] of statements) {
    if (verb.toUpperCase() === "DROP") objects.delete(name);
    else objects.set(name, { kind: kind.toUpperCase(), name });
  }
  return [...objects.values()];
}

export async function appliedMigrations(
  client: pg.ClientBase,
): Promise<{ name: string; checksum: string }[]> {
  const { rows } = await client.query(
    "SELECT migration_name AS name, checksum FROM _prisma_migrations WHERE finished_at IS NOT NULL ORDER BY 1",
  );
  return rows;
}

/** Begins a transaction. The lock ends with it, which also holds behind a transaction pooler. */
export async function beginMigrating(client: pg.ClientBase): Promise<void> {
  await beginMaintenance(client);
  await client.query("SELECT pg_advisory_xact_lock($1)", [MIGRATION_LOCK]);
}

/**
 * Applies those of `names` that are missing, inside the caller's transaction. Prisma's own command takes
 * seconds to load and is no part of an installed copy, so this keeps its history table instead.
 */
export async function applyMigrations(client: pg.ClientBase, names: string[]): Promise<void> {
  await client.query(HISTORY_TABLE);
  const applied = await appliedMigrations(client);
  const unknown = applied.find(({ name }) => !names.includes(name))?.name;
  if (unknown) {
    throw new Error(
      `The database has a migration that this Landfall does not know (${unknown}): upgrade Landfall, or give it a database of its own.`,
    );
  }
  const edited = applied.find(({ name, checksum }) => !isUnchanged(name, checksum))?.name;
  if (edited) {
    throw new Error(
      `Migration ${edited} has changed since it was applied to this database: put the released file back, or reinstall Landfall.`,
    );
  }
  for (const name of names.filter((name) => !applied.some((migration) => migration.name === name))) {
    await client.query(readMigration(name)).catch((cause: Error) => {
      throw new Error(`Migration ${name} failed and was rolled back: ${cause.message}`, { cause });
    });
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, clock_timestamp(), 1)`,
      [randomUUID(), checksumOf(name), name],
    );
  }
}

/** Safe for any number of instances at once: one migrates while the others wait. */
export async function migrate(databaseUrl: string): Promise<void> {
  await withClient(databaseUrl, async (client) => {
    await beginMigrating(client);
    await applyMigrations(client, knownMigrations());
    await client.query("COMMIT");
  });
}
