import { AppError, ERROR_STATUS, errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import { readiness } from "@/lib/ingest/readiness";
import { withApiHeaders } from "./security-headers";

async function explain(error: unknown): Promise<AppError> {
  if (error instanceof AppError) return error;
  log().error({ cause: errorMessage(error) }, "request failed");
  return (await readiness()).status === 200
    ? new AppError("internal", "Something went wrong. The server's log has the cause.")
    : new AppError("unavailable", "The database is not available. Try again shortly.", 5);
}

export async function errorResponse(error: unknown): Promise<Response> {
  const { code, message, retryAfterSeconds } = await explain(error);
  const response = Response.json({ error: { code, message } }, { status: ERROR_STATUS[code] });
  if (retryAfterSeconds !== undefined) response.headers.set("retry-after", String(retryAfterSeconds));
  if (code === "unauthorized") response.headers.set("www-authenticate", "Bearer");
  return withApiHeaders(response);
}
