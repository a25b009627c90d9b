import { existsSync } from "node:fs";
import pg from "pg";
import { parametersOf, withParameters } from "@/lib/common/database-url";
import { REQUIRED_SETTINGS, schemaIn, withClient } from "@/lib/db/connection";
import { OLDEST_MAJOR } from "./postgres/programs";

function refuseIf(problem: string | false | null | undefined): void {
  if (problem) throw new Error(`The database at DATABASE_URL ${problem}.`);
}

/** Returns the schema that Landfall's tables are in, or are to go in, having made it if need be. */
async function checkServer(client: pg.Client, named: string | undefined): Promise<string> {
  const { rows } = await client.query(
    `SELECT current_setting('server_version_num')::int / 10000 AS major, pg_is_in_recovery() AS standby,
       current_setting('transaction_read_only')::boolean AS "readOnly", current_setting('server_encoding') AS encoding,
       has_database_privilege(current_database(), 'CREATE') AS "mayCreate", current_schema() AS usual,
       (SELECT nspname FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
          JOIN pg_namespace ON pg_namespace.oid = relnamespace
        WHERE relname = 'installation' AND attname = 'key_check' ORDER BY nspname = $1 DESC LIMIT 1) AS installed,
       NOT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'pg_trgm') AS "lacksTrigrams"`,
    [named ?? "public"],
  );
  const { major, standby, readOnly, encoding, mayCreate, usual, installed, lacksTrigrams } = rows[0];
  const schema: string = named ?? installed ?? usual ?? "public";
  refuseIf(major < OLDEST_MAJOR && `runs PostgreSQL ${major}, and Landfall needs ${OLDEST_MAJOR} or newer`);
  refuseIf(standby && "is a read-only standby: use the primary");
  refuseIf(readOnly && "is read-only: turn its default_transaction_read_only off");
  refuseIf(
    !installed &&
      !mayCreate &&
      "does not let this user set it up: run ALTER DATABASE its_name OWNER TO that_user",
  );
  refuseIf(
    encoding !== "UTF8" &&
      `has the encoding ${encoding}: make one with CREATE DATABASE landfall ENCODING 'UTF8' TEMPLATE template0`,
  );
  refuseIf(
    installed &&
      installed !== schema &&
      `already has Landfall's tables in the schema ${installed}: take schema=${schema} out of the URL, or use another database`,
  );
  if (installed) return schema;

  refuseIf(lacksTrigrams && "lacks the extension pg_trgm: install postgresql-contrib on its server");
  await client.query(`CREATE SCHEMA IF NOT EXISTS ${pg.escapeIdentifier(schema)}`).catch((error) => {
    // Another instance that starts at the same moment has made it.
    if (!["23505", "42P06"].includes(error.code)) throw error;
  });
  const { rows: grants } = await client.query(
    `SELECT format('GRANT %s ON SCHEMA %I TO %I', privilege, nspname, current_user) AS needed
     FROM pg_namespace, unnest(ARRAY['USAGE', 'CREATE']) AS privilege
     WHERE NOT has_schema_privilege(oid, privilege) AND (nspname = $1
       OR privilege = 'USAGE' AND oid IN (SELECT extnamespace FROM pg_extension WHERE extname = 'pg_trgm'))`,
    [schema],
  );
  refuseIf(
    grants.length > 0 &&
      `does not let this user set it up: run ${grants.map(({ needed }) => needed).join("; ")}`,
  );
  return schema;
}

/** Only behind a pooler can a setting have failed to take. */
async function checkSettings(client: pg.Client, schema: string): Promise<void> {
  const { rows } = await client.query(
    `SELECT format('ALTER ROLE %I IN DATABASE %I SET %s = %L', current_user, current_database(), key, value) AS fix
     FROM json_each_text($1)
     WHERE value IS DISTINCT FROM CASE key WHEN 'search_path' THEN current_schema()::text ELSE current_setting(key) END`,
    [{ ...REQUIRED_SETTINGS, search_path: schema }],
  );
  const fixes = rows.map(({ fix }) => fix).join("; ");
  refuseIf(
    fixes &&
      `is behind a pooler, which cannot carry a setting that Landfall needs: run ${fixes}, then restart the pooler`,
  );
}

/** Refuses a database that Landfall cannot work in, and returns its URL with the schema spelled out. */
export async function prepareOutsideDatabase(given: string): Promise<string> {
  for (const name of ["sslrootcert", "sslcert", "sslkey"]) {
    const file = parametersOf(given).get(name);
    if (file && !existsSync(file)) throw new Error(`The ${name} in DATABASE_URL does not exist: ${file}`);
  }
  const schema = await withClient(given, (client) => checkServer(client, schemaIn(given)));
  const url = withParameters(given, { schema });
  await withClient(url, (client) => checkSettings(client, schema));
  return url;
}
