import { createHash } from "node:crypto";
import { byReference } from "./by-reference";
import { ingestDb, type Queryable } from "./client";

interface RoutineDefinition {
  name: string;
  /** Such as `rows json, bytes bytea`. */
  parameters: string;
  /** The columns of its result. */
  returns: string;
  /** PL/pgSQL statements. */
  body: string;
}

const UNDEFINED_FUNCTION = "42883";

/**
 * Keeps hot SQL in a database function, so that Postgres plans it once for each connection. Named
 * statements would do the same, but break behind a transaction pooler and cannot carry planner settings.
 * The function is named after its text and made on first use, so two versions can run side by side.
 */
export function defineRoutine<Row>({ name, parameters, returns, body }: RoutineDefinition) {
  // A cached plan outlives the table sizes it was made for: one made on empty tables would scan them for ever.
  // The lock time-out ends the wait on the server too, where it would hold a connection after we have left.
  const definition = `(${parameters}) RETURNS TABLE (${returns}) LANGUAGE plpgsql
    SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off
    SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off SET lock_timeout = '4s'
    AS $routine$ #variable_conflict use_column
    BEGIN
      IF current_setting('synchronous_commit') = 'off' THEN SET LOCAL synchronous_commit = on; END IF;
      ${body}
    END $routine$`;
  const fullName = `${name}_${createHash("sha256").update(definition).digest("hex").slice(0, 12)}`;
  const placeholders = parameters.split(",").map((_, index) => `$${index + 1}`);
  const call = `SELECT * FROM ${fullName}(${placeholders.join(", ")})`;
  const install = `DO $install$ BEGIN
      PERFORM pg_advisory_xact_lock(hashtext('${fullName}'));
      IF NOT EXISTS (SELECT FROM pg_proc WHERE proname = '${fullName}' AND pg_function_is_visible(oid)) THEN
        CREATE FUNCTION ${fullName}${definition};
      END IF;
    END $install$`;
  let installed = false;

  return async (client: Queryable, ...values: unknown[]): Promise<Row[]> => {
    // Never inside the caller's transaction, whose rollback would take the function with it.
    if (!installed) await ingestDb().$executeRawUnsafe(install);
    installed = true;
    try {
      return await byReference(values, (tickets) => client.$queryRawUnsafe<Row[]>(call, ...tickets));
    } catch (error) {
      if (String(error).includes(UNDEFINED_FUNCTION)) installed = false;
      throw error;
    }
  };
}
