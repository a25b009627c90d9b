import { createHash } from "node:crypto";
import { adapterOf, db, ingestDb, type Queryable } from "./client";
import { ANY_APPLICATION_NAME, APPLICATION_NAME } from "./shares";
import { SQL_STATE, sqlStateOf } from "./sql-state";

interface RoutineDefinition {
  name: string;
  /** Such as `rows json, bytes bytea`. */
  parameters: string;
  /** The columns of its result. Outside a transaction they come unconverted, so keep to text, int, boolean and bytea. */
  returns: string;
  /** PL/pgSQL statements. */
  body: string;
}

/** How the text of each begins, by which they are told from another app's functions. */
const OPENING = "-- Landfall routine";
const RELEASED_NAMES = "^(store_arrivals|store_rejections|record_attempts|outcome_feed)_[0-9a-f]{12}$";
const RELEASED_OPENING = " #variable_conflict use_column";

/** Prisma's client would copy each body several times, through base64 and JSON. Its adapter passes them on. */
async function run<Row>(client: Queryable, sql: string, values: unknown[]): Promise<Row[]> {
  const adapter = adapterOf(client);
  if (!adapter) return client.$queryRawUnsafe(sql, ...values);
  const argTypes = values.map(() => ({ scalarType: "unknown", arity: "scalar" }) as const);
  const query = { sql, args: values, argTypes };
  try {
    const { columnNames, rows } = await (await adapter).queryRaw(query);
    return rows.map((row) => Object.fromEntries(columnNames.map((name, at) => [name, row[at]])) as Row);
  } finally {
    // The adapter keeps its last hundred queries for debugging: a gigabyte, with large bodies.
    query.args = [];
  }
}

/**
 * Keeps hot SQL in a database function, so that Postgres plans it once for each connection. Named
 * statements would do the same, but break behind a transaction pooler and cannot carry planner settings.
 * The function is named after its text and made on first use, so two versions can run side by side.
 */
export function defineRoutine<Row>({ name, parameters, returns, body }: RoutineDefinition) {
  // A cached plan outlives the table sizes it was made for: one made on empty tables would scan them for ever.
  // The lock time-out holds behind a pooler too, which does not carry the connection's own.
  const definition = `(${parameters}) RETURNS TABLE (${returns}) LANGUAGE plpgsql
    SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off
    SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off SET lock_timeout = '4s'
    AS $routine$${OPENING}
    #variable_conflict use_column
    BEGIN
      IF current_setting('synchronous_commit') = 'off' THEN SET LOCAL synchronous_commit = on; END IF;
      ${body}
    END $routine$`;
  const fullName = `${name}_${createHash("sha256").update(definition).digest("hex").slice(0, 12)}`;
  const placeholders = parameters
    .split(",")
    .filter(Boolean)
    .map((_, index) => `$${index + 1}`);
  const select = `SELECT * FROM ${fullName}(${placeholders.join(", ")})`;
  const install = `DO $install$ BEGIN
      PERFORM pg_advisory_xact_lock(hashtext('${fullName}'));
      IF NOT EXISTS (SELECT FROM pg_proc WHERE proname = '${fullName}' AND pg_function_is_visible(oid)) THEN
        CREATE FUNCTION ${fullName}${definition};
      END IF;
    END $install$`;
  let installed = false;

  async function call(client: Queryable, values: unknown[]): Promise<Row[]> {
    // Never inside the caller's transaction, whose rollback would take the function with it.
    if (!installed) await run(ingestDb(), install, []);
    installed = true;
    return run(client, select, values);
  }

  return (client: Queryable, ...values: unknown[]): Promise<Row[]> =>
    call(client, values).catch((error) => {
      if (sqlStateOf(error) !== SQL_STATE.undefinedFunction) throw error;
      // Another instance took it for superseded. A transaction is lost by now, but its next try works.
      installed = false;
      return call(client, values);
    });
}

/** Drops each routine that has a newer text, and those of release 0.1.0, once no other release is connected. */
export async function dropSupersededRoutines(): Promise<void> {
  const superseded = await db().$queryRaw<{ statement: string }[]>`
    WITH own_function AS (
      SELECT oid, proname, prosrc, left(proname, -13) AS routine, starts_with(prosrc, ${OPENING}) AS is_routine
      FROM pg_proc
      WHERE pronamespace = quote_ident(current_schema())::regnamespace AND pg_has_role(proowner, 'USAGE')
    )
    SELECT format('DROP FUNCTION IF EXISTS %s', oid::regprocedure) AS statement FROM own_function AS older
    WHERE (
        is_routine AND oid < ANY (SELECT oid FROM own_function WHERE is_routine AND routine = older.routine)
        OR proname ~ ${RELEASED_NAMES} AND starts_with(prosrc, ${RELEASED_OPENING}))
      AND NOT EXISTS (
        SELECT FROM pg_stat_activity WHERE datname = current_database()
          AND application_name ~ ${ANY_APPLICATION_NAME} AND application_name <> ${APPLICATION_NAME})`;
  // A function's name cannot be a parameter. Postgres has quoted it.
  for (const { statement } of superseded) await db().$executeRawUnsafe(statement);
}
