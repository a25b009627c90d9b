import { AppError, ERROR_STATUS, errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import { SQL_STATE, sqlStateOf } from "@/lib/db/sql-state";
import { readiness } from "@/lib/ingest/readiness";
import { withApiHeaders } from "./security-headers";

const BUSY = "Landfall has no free connection to its database. Try again shortly.";
const CUT_OFF = "The connection to the database ended during this request. Try again.";

const REASON_BY_STATE = {
  [SQL_STATE.tooManyConnections]: BUSY,
  [SQL_STATE.statementTimeout]: "The database took too long. Try again shortly, or narrow the filters.",
  [SQL_STATE.lockTimeout]: "Something else has locked these rows in the database. Try again shortly.",
  [SQL_STATE.idleInTransaction]: CUT_OFF,
  [SQL_STATE.diskFull]: "The database's disk is full.",
};

/** These failures of pg and Prisma carry no code from Postgres. */
const REASON_BY_MESSAGE = [
  [/timeout exceeded when trying to connect|Unable to start a transaction/, BUSY],
  [/is not queryable|Connection terminated/, CUT_OFF],
] as const;

async function whyUnavailable(error: unknown): Promise<string | undefined> {
  const stated = REASON_BY_STATE[sqlStateOf(error) ?? ""];
  if (stated) return stated;
  if ((await readiness()).status !== 200) return "The database is not available. Try again shortly.";
  return REASON_BY_MESSAGE.find(([pattern]) => pattern.test(errorMessage(error)))?.[1];
}

async function explain(error: unknown): Promise<AppError> {
  if (error instanceof AppError) return error;
  log().error({ cause: errorMessage(error) }, "request failed");
  const reason = await whyUnavailable(error);
  return reason
    ? new AppError("unavailable", reason, 5)
    : new AppError("internal", "Something went wrong. The server's log has the cause.");
}

export async function errorResponse(error: unknown): Promise<Response> {
  const { code, message, retryAfterSeconds } = await explain(error);
  const response = Response.json({ error: { code, message } }, { status: ERROR_STATUS[code] });
  if (retryAfterSeconds !== undefined) response.headers.set("retry-after", String(retryAfterSeconds));
  if (code === "unauthorized") response.headers.set("www-authenticate", "Bearer");
  return withApiHeaders(response);
}
