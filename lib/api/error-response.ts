import { AppError, ERROR_STATUS, errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import { isAllInUse } from "@/lib/db/shares";
import { SQL_STATE, sqlStateOf } from "@/lib/db/sql-state";
import { readiness } from "@/lib/ingest/readiness";
import { withApiHeaders } from "./security-headers";

const BUSY = "Landfall has no free connection to its database. Try again shortly.";

const CUT_OFF = "The connection to the database ended during this request. Try again.";
/** pg gives these no code. */
const LOST_CONNECTION = /is not queryable|Connection terminated/;

const UNAVAILABLE_BECAUSE = {
  [SQL_STATE.tooManyConnections]: BUSY,
  [SQL_STATE.statementTimeout]: "The database took too long. Try again shortly, or narrow the filters.",
  [SQL_STATE.lockTimeout]: "Something else has locked these rows in the database. Try again shortly.",
  [SQL_STATE.idleInTransaction]: CUT_OFF,
  [SQL_STATE.diskFull]: "The database's disk is full.",
};

async function explain(error: unknown): Promise<AppError> {
  if (error instanceof AppError) return error;
  log().error({ cause: errorMessage(error) }, "request failed");
  const state = sqlStateOf(error);
  // A wait for a connection that ran out has no code, and the library that reads sessions hides its cause.
  let reason = state ? UNAVAILABLE_BECAUSE[state] : isAllInUse("pages") && BUSY;
  if (!reason && (await readiness()).status !== 200)
    reason = "The database is not available. Try again shortly.";
  if (!reason && LOST_CONNECTION.test(errorMessage(error))) reason = CUT_OFF;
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
