import { setTimeout as sleep } from "node:timers/promises";
import { ProviderApiError } from "../api-error";
import { isValidJobId, terminalKey } from "../ids";
import { jobEvent } from "../shared/events";
import { fieldsOf, readSeconds } from "../shared/fields";
import { callApi, type Reply, requireStatus, segment } from "../shared/http";
import { findOutputs } from "../shared/outputs";
import type { ApiConnection, ProviderApi } from "../types";
import { promptIn, readFailure } from "./read";

const LABEL = "fal";
const ERROR_TYPE_HEADER = "x-fal-error-type";
/** fal's documents have used both names. */
const RETRY_HEADERS = ["x-fal-needs-retry", "x-fal-retryable"];
const SECOND_READ_AFTER_MS = 1000;
/** These speak of the key, the rate limit or a result that has expired. */
const FALS_OWN_REFUSALS = new Set([401, 403, 404, 405, 408, 410, 429]);
const NEEDS_MODEL =
  "fal's poll URL holds the model, which its webhooks do not name. Give the job's model, such as fal-ai/flux/dev, in its webhook URL or when you tell Landfall to expect it.";

/** The queue is addressed by `owner/app`, without the rest of the model's path. */
function appPath(model: string | null): string | null {
  const parts = (model ?? "").trim().split("/").filter(Boolean);
  const length = parts[0] === "workflows" || parts[0] === "comfy" ? 3 : 2;
  const app = parts.slice(0, length);
  return app.length === length && app.every(isValidJobId) ? app.map(segment).join("/") : null;
}

/** The result route repeats the model's own status and body, so an error reply may be the job's or fal's. */
function isJobsOwnFailure({ status, headers, json }: Reply): boolean {
  const { detail, error_type } = fieldsOf(json);
  if (status === 422 || status === 499 || Array.isArray(detail)) return true;
  if (
    status < 400 ||
    FALS_OWN_REFUSALS.has(status) ||
    (typeof detail === "string" && /still in progress/i.test(detail))
  )
    return false;
  return Boolean(detail ?? error_type ?? headers.get(ERROR_TYPE_HEADER));
}

function retryFlagOf(reply: Reply | null): boolean | undefined {
  const flag = RETRY_HEADERS.map((name) => reply?.headers.get(name)).find(Boolean) ?? "";
  if (/^(1|true)$/i.test(flag)) return true;
  return /^(0|false)$/i.test(flag) ? false : undefined;
}

/** Null while two reads disagree. A crash and a passing gateway error look alike, but only the crash repeats. */
async function getResult(connection: ApiConnection, path: string): Promise<Reply | null> {
  const read = () => callApi(LABEL, connection, path, { scheme: "Key", accept: isJobsOwnFailure });
  const first = await read();
  if (first.status < 500) return first;
  await sleep(SECOND_READ_AFTER_MS);
  const second = await read();
  return second.status < 500 || second.status === first.status ? second : null;
}

function explainMissingResult(error: unknown): never {
  if (!(error instanceof ProviderApiError) || error.failure !== "not_found") throw error;
  const message = `The job has finished, but fal no longer has its result. ${error.message}`;
  throw new ProviderApiError(error.failure, message, error.status);
}

export const api: ProviderApi = {
  defaultUrl: "https://queue.fal.run",
  rateLimit: { reads: 600, writes: 60 },
  requestsPerPoll: 3,
  // fal keeps a result of 10 KB or more for only six minutes.
  maxPollGapSeconds: 300,
  whyNotPollable: (job) => (appPath(job.model) ? null : NEEDS_MODEL),
  // Only the status has the seconds of compute, which a price may be per.
  hasMoreDetails: (_kind, event) => event?.outcome === "completed",
  factsInReply: (json) => ({ prompt: promptIn(json) }),

  async poll(connection, { jobId, model }) {
    const app = appPath(model);
    if (!app) throw new ProviderApiError("refused", NEEDS_MODEL);
    const path = `/${app}/requests/${segment(jobId)}`;
    const progress = await callApi(LABEL, connection, `${path}/status`, { scheme: "Key" });
    const summary = fieldsOf(progress.json);
    const status = requireStatus(LABEL, summary.status);
    const unfinished = { finished: false, status, retryAfterSeconds: null } as const;
    if (status !== "COMPLETED") return unfinished;

    // Where the status already says that the job failed, the result can only add the cause.
    const hasFailed = Boolean(summary.error || summary.error_type);
    const result = await getResult(connection, path).catch(hasFailed ? () => null : explainMissingResult);
    const refusal = result && result.status >= 400 ? result : null;
    const facts = {
      jobId,
      kind: "request",
      rawEvent: status,
      model,
      prompt: promptIn(result?.json),
      // A result's own `timings` cover only a part of the run.
      computeSeconds: readSeconds(fieldsOf(summary.metrics).inference_time),
    };
    if (hasFailed || refusal) {
      const error_type = summary.error_type ?? refusal?.headers.get(ERROR_TYPE_HEADER);
      const { meaning, error } = readFailure({ ...summary, error_type }, refusal?.json, {
        modelStatus: refusal?.status,
        retryable: retryFlagOf(refusal),
      });
      const event = jobEvent(meaning, { ...facts, dedupeKey: terminalKey(jobId, "ERROR"), error });
      return { finished: true, event, body: (refusal ?? progress).body, costFinal: true };
    }
    if (!result) return unfinished;
    const outputs = findOutputs(result.json);
    const event = jobEvent("completed", { ...facts, dedupeKey: terminalKey(jobId, "OK"), outputs });
    return { finished: true, event, body: result.body, costFinal: true };
  },
};
