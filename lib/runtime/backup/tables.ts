import pg from "pg";
import { ownObjects } from "@/lib/db/migrate";
import type { Manifest } from "./format";

type Table = Manifest["tables"][number];

/** Landfall's tables that exist here, with the columns that can be written. */
export async function ownTables(client: pg.Client, objects = ownObjects()): Promise<Table[]> {
  const { rows } = await client.query<Table>(
    `SELECT relname AS name, array_agg(attname::text ORDER BY attnum) AS columns
     FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
     WHERE relname = ANY($1) AND relkind = 'r' AND relnamespace = quote_ident(current_schema())::regnamespace
       AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
     GROUP BY relname ORDER BY relname`,
    [objects.map(({ name }) => name)],
  );
  return rows;
}

export function copyTarget({ name, columns }: Table): string {
  return `${pg.escapeIdentifier(name)} (${columns.map(pg.escapeIdentifier).join(", ")})`;
}
