import pg from "pg";
import { isUntrustedCertificate } from "@/lib/common/certificates";
import { parametersOf } from "@/lib/common/database-url";

/** A transaction pooler sets these again on whichever server connection it hands out. */
const CARRIED_BY_POOLERS = {
  // Prisma's adapter writes and reads times with no offset, which is right only in UTC.
  TimeZone: "UTC",
  DateStyle: "ISO, MDY",
  standard_conforming_strings: "on",
};

/** These change what a statement means. Behind a pooler they must be the defaults, which the start checks. */
export const REQUIRED_SETTINGS = {
  default_transaction_isolation: "read committed",
  array_nulls: "on",
  transform_null_equals: "off",
};

/** Behind a pooler, the server's own values stand. */
const PREFERRED_SETTINGS = {
  IntervalStyle: "postgres",
  extra_float_digits: "1",
  idle_session_timeout: "0",
  // Compiling a summary's query takes 250 ms, and running it takes 5.
  jit: "off",
  // The default is for spinning disks, and prefers reading a table to using its indexes.
  random_page_cost: "1.1",
};

/** The server enforces these, unless a pooler is in between. 0 is no limit. */
export interface TimeLimits {
  statementMs: number;
  lockMs: number;
  idleInTransactionMs: number;
}

const COMMAND_LIMITS = { statementMs: 60_000, lockMs: 0, idleInTransactionMs: 60_000 };
const NO_LIMITS = { statementMs: 0, lockMs: 0, idleInTransactionMs: 0 };

const settingsWith = (limits: TimeLimits) => ({
  ...CARRIED_BY_POOLERS,
  ...REQUIRED_SETTINGS,
  ...PREFERRED_SETTINGS,
  statement_timeout: limits.statementMs,
  lock_timeout: limits.lockMs,
  idle_in_transaction_session_timeout: limits.idleInTransactionMs,
});

export const schemaIn = (url: string) => parametersOf(url).get("schema") || undefined;

/** A pooler makes one up, so it differs from pg_backend_pid() behind one. */
export const announcedProcessId = (client: pg.ClientBase) =>
  (client as pg.ClientBase & { processID: number }).processID;

/** Behind a pooler it sets only what is carried: the rest would stay on a connection that others use next. */
async function pinSession(client: pg.ClientBase, url: string, limits: TimeLimits): Promise<void> {
  const schema = schemaIn(url);
  await client.query(
    "SELECT set_config(key, value, false) FROM json_each_text($1) WHERE pg_backend_pid() = $2 OR key = ANY ($3)",
    [
      { ...settingsWith(limits), search_path: schema && pg.escapeIdentifier(schema) },
      announcedProcessId(client),
      Object.keys(CARRIED_BY_POOLERS),
    ],
  );
}

/** For migrations, backup and restore: the same settings whatever is in between, and no time limit. */
export async function beginMaintenance(client: pg.ClientBase, mode = "READ COMMITTED"): Promise<void> {
  await client.query(`BEGIN ISOLATION LEVEL ${mode}; SET LOCAL statement_timeout = 0`);
  await client.query("SELECT set_config(key, value, true) FROM json_each_text($1)", [
    settingsWith(NO_LIMITS),
  ]);
  // The search index names an operator class of pg_trgm, which managed services install in a schema of their own.
  await client.query(
    `SELECT set_config('search_path', concat_ws(', ', quote_ident(current_schema()), (
       SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_trgm')), true)`,
  );
}

/** A lost connection also fails the query in flight, which is where it is reported. */
const ignore = () => {};

/** The caller ends the pool. */
export function openPool(url: string, config: pg.PoolConfig, limits: TimeLimits): pg.Pool {
  const onConnect = (client: pg.ClientBase) => pinSession(client, url, limits);
  return new pg.Pool({ connectionString: url, keepAlive: true, onConnect, ...config })
    .on("error", ignore)
    .on("connect", (client) => client.on("error", ignore));
}

/** The caller ends the client. */
export async function connectTo(url: string): Promise<pg.Client> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 5000 }).on("error", ignore);
  try {
    await client.connect();
    await pinSession(client, url, COMMAND_LIMITS);
    return client;
  } catch (cause) {
    void client.end();
    const { message, code } = cause as NodeJS.ErrnoException;
    const where = `${client.host}:${client.port}/${client.database}`;
    const advice = adviceOn(cause as NodeJS.ErrnoException, url);
    throw new Error(
      `Cannot connect to the database at ${where} (DATABASE_URL): ${message || code}${advice ? `. ${advice}` : ""}`,
      { cause },
    );
  }
}

function adviceOn({ code, message }: NodeJS.ErrnoException, url: string): string | undefined {
  if (isUntrustedCertificate(code))
    return "Add sslrootcert=FILE with its authority's certificate, or use sslmode=require, which does not verify.";
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID")
    return "Use that name, or sslmode=verify-ca with sslrootcert=FILE.";
  if (/does not support SSL/.test(message)) return "Turn TLS on there, or use sslmode=disable.";
  if (/no encryption|SSL required/i.test(message)) return "If it takes only TLS, add sslmode=verify-full.";
  if (code === "53300") return "Lower LANDFALL_DB_CONNECTIONS on the instances, or raise max_connections.";
  if (code === "28P01" && url.includes("%")) return "If the password contains %, write that as %25.";
}

/** Does the work on a connection of its own, and then ends that. */
export async function withClient<Result>(url: string, work: (client: pg.Client) => Promise<Result>) {
  const client = await connectTo(url);
  return work(client).finally(() => client.end());
}
