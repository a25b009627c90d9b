import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { constants, createGzip } from "node:zlib";
import type pg from "pg";
import copy from "pg-copy-streams";
import { beginMaintenance } from "@/lib/db/connection";
import { appliedMigrations, knownMigrations, ownObjects } from "@/lib/db/migrate";
import { frame, type Manifest, SIGNATURE } from "./format";
import { copyTarget, ownTables } from "./tables";

/** Sequences ignore snapshots, so these values are at least as high as any in the copied rows. */
async function sequenceValues(
  client: pg.Client,
  objects: { name: string }[],
): Promise<Manifest["sequences"]> {
  const { rows } = await client.query(
    `SELECT sequence.relname AS name, pg_sequence_last_value(sequence.oid)::text AS value
     FROM pg_class AS sequence
     LEFT JOIN pg_depend ON objid = sequence.oid AND refclassid = 'pg_class'::regclass AND deptype IN ('a', 'i')
     LEFT JOIN pg_class AS owner ON owner.oid = refobjid
     WHERE sequence.relkind = 'S' AND sequence.relnamespace = quote_ident(current_schema())::regnamespace
       AND coalesce(owner.relname, sequence.relname) = ANY($1)`,
    [objects.map(({ name }) => name)],
  );
  return rows.filter(({ value }) => value !== null);
}

/** Writes one consistent snapshot, while others go on writing. `file` appears only once it is whole. */
export async function writeBackup(
  client: pg.Client,
  { file, secretKey, signal, onRows }: BackupOptions,
): Promise<void> {
  await beginMaintenance(client, "REPEATABLE READ READ ONLY");
  const { rows: installations } = await client.query("SELECT key_check FROM installation");
  const migrations = (await appliedMigrations(client)).map(({ name }) => name);
  // A database that has yet to be upgraded may have tables that a later migration drops.
  const objects = ownObjects(knownMigrations().filter((name) => migrations.includes(name)));
  const manifest: Manifest = {
    createdAt: new Date().toISOString(),
    secretKey,
    keyCheck: installations[0].key_check,
    migrations,
    tables: await ownTables(client, objects),
    sequences: await sequenceValues(client, objects),
  };

  async function* content() {
    yield Buffer.concat([SIGNATURE, frame(Buffer.from(JSON.stringify(manifest)))]);
    for (const table of manifest.tables) {
      for await (const rows of client.query(copy.to(`COPY ${copyTarget(table)} TO STDOUT`))) {
        onRows(table.name, rows.length);
        yield frame(rows);
      }
      yield frame();
    }
  }

  const draft = `${file}.${process.pid}.partial`;
  try {
    const output = createWriteStream(draft, { flags: "wx", mode: 0o600, flush: true });
    await pipeline(content, createGzip({ level: constants.Z_BEST_SPEED }), output, { signal });
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
  await client.query("COMMIT");
}

type BackupOptions = {
  file: string;
  secretKey: string | undefined;
  signal: AbortSignal;
  onRows(table: string, bytes: number): void;
};
