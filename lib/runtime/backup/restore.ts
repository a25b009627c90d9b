import { pipeline } from "node:stream/promises";
import pg from "pg";
import copy from "pg-copy-streams";
import { applyMigrations, beginMigrating, knownMigrations, ownObjects } from "@/lib/db/migrate";
import { REBASE_OUTCOME_FEED } from "@/lib/forwarding/feed-restore";
import type { BackupReader } from "./format";
import { refuseWhileInUse } from "./in-use";
import { copyTarget, ownTables } from "./tables";

/** Statistics of a nearly empty table lead to cached plans that scan all of it as it grows. */
const FEWEST_ROWS_TO_ANALYZE = 100;

interface RestoreOptions {
  force: boolean;
  onRows(table: string, bytes: number): void;
  beforeCommit(): Promise<unknown>;
}

async function clearOut(client: pg.Client, force: boolean): Promise<void> {
  if ((await ownTables(client)).length === 0) return;
  if (!force) throw new Error("The database already holds Landfall data. Add --force to replace all of it.");
  // Refuses a history that is not ours alone, since it is about to be dropped.
  await applyMigrations(client, knownMigrations());
  // Named in full: the search path may go on to a schema that holds another app's tables.
  const { rows } = await client.query("SELECT quote_ident(current_schema()) AS schema");
  for (const { kind, name } of [...ownObjects(), { kind: "TABLE", name: "_prisma_migrations" }]) {
    await client.query(`DROP ${kind} IF EXISTS ${rows[0].schema}.${pg.escapeIdentifier(name)} CASCADE`);
  }
}

/**
 * Takes down what would slow the load or act on it: foreign keys, triggers, and indexes that back no constraint.
 * Returns the statements that put them back. Unlike session_replication_role, this needs no superuser.
 */
async function suspendUpkeep(client: pg.Client, tables: string[]): Promise<string[]> {
  const { rows } = await client.query<{ down: string; up: string }>(
    `SELECT 1 AS step, format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS down,
            format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS up
     FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY($1::regclass[])
     UNION ALL
     SELECT 2, format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
     FROM pg_index WHERE indrelid = ANY($1::regclass[])
       AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid AND contype <> 'f')
     UNION ALL
     SELECT 3, format('ALTER TABLE %s DISABLE TRIGGER USER', name), format('ALTER TABLE %s ENABLE TRIGGER USER', name)
     FROM unnest($1::regclass[]) AS name
     ORDER BY step`,
    [tables],
  );
  for (const { down } of rows) await client.query(down);
  return rows.map(({ up }) => up).reverse();
}

/** One transaction: the schema as it was, the rows, then the migrations made since. Any failure changes nothing. */
export async function restoreBackup(client: pg.Client, backup: BackupReader, options: RestoreOptions) {
  const { migrations, tables, sequences } = backup.manifest;
  const unknown = migrations.find((name) => !knownMigrations().includes(name));
  if (unknown) throw new Error(`The backup is from a newer Landfall (it has ${unknown}): upgrade first.`);

  await refuseWhileInUse(client);
  await beginMigrating(client);
  await clearOut(client, options.force);
  await applyMigrations(client, migrations);
  const names = tables.map(({ name }) => pg.escapeIdentifier(name));
  const resumeUpkeep = await suspendUpkeep(client, names);
  // Migrations may insert rows, which the backup has too.
  await client.query(`TRUNCATE ${names.join(", ")}`);

  const large: string[] = [];
  for (const table of tables) {
    async function* rows() {
      for await (const chunk of backup.nextTable()) {
        options.onRows(table.name, chunk.length);
        yield chunk;
      }
    }
    const load = client.query(copy.from(`COPY ${copyTarget(table)} FROM STDIN`));
    await pipeline(rows, load);
    if (load.rowCount >= FEWEST_ROWS_TO_ANALYZE) large.push(pg.escapeIdentifier(table.name));
  }
  await backup.verifyEnd();

  options.onRows("indexes", 0);
  for (const statement of resumeUpkeep) await client.query(statement);
  for (const { name, value } of sequences) {
    await client.query("SELECT setval($1, $2)", [pg.escapeIdentifier(name), value]);
  }
  if (large.length > 0) await client.query(`ANALYZE ${large.join(", ")}`);
  await applyMigrations(client, knownMigrations());
  await client.query(REBASE_OUTCOME_FEED);
  await options.beforeCommit();
  await client.query("COMMIT");
}
