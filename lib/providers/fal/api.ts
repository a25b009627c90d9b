import { ProviderApiError } from "../api-error";
import { isValidJobId, terminalKey } from "../ids";
import { jobEvent } from "../shared/events";
import { fieldsOf } from "../shared/fields";
import { callApi, type Reply, requireStatus, segment } from "../shared/http";
import { findOutputs } from "../shared/outputs";
import type { ProviderApi } from "../types";
import { readFailure } from "./read";

const LABEL = "fal";
const NEEDS_MODEL =
  "fal's poll URL holds the model, which its webhooks do not name. Give the job's model, such as fal-ai/flux/dev, when you tell Landfall to expect it.";

/** The queue is addressed by `owner/app`, without the rest of the model's path. */
function appPath(model: string | null): string | null {
  const parts = (model ?? "").trim().split("/").filter(Boolean);
  const length = parts[0] === "workflows" || parts[0] === "comfy" ? 3 : 2;
  const app = parts.slice(0, length);
  return app.length === length && app.every(isValidJobId) ? app.map(segment).join("/") : null;
}

/** A failed job's result is an error reply. A bare 5xx may be fal's own trouble, and decides nothing. */
function isJobsOwnFailure({ status, json }: Reply): boolean {
  const { detail } = fieldsOf(json);
  return status === 422 || ((status === 400 || status >= 500) && Array.isArray(detail));
}

export const api: ProviderApi = {
  defaultUrl: "https://queue.fal.run",
  rateLimit: { reads: 600, writes: 60 },
  requestsPerPoll: 2,
  whyNotPollable: (job) => (appPath(job.model) ? null : NEEDS_MODEL),
  hasMoreDetails: () => false,

  async poll(connection, { jobId, model }) {
    const app = appPath(model);
    if (!app) throw new ProviderApiError("refused", NEEDS_MODEL);
    const path = `/${app}/requests/${segment(jobId)}`;
    const progress = await callApi(LABEL, connection, `${path}/status`, { scheme: "Key" });
    const { status: stated, error } = fieldsOf(progress.json);
    const status = requireStatus(LABEL, stated);
    if (status !== "COMPLETED") return { finished: false, status, retryAfterSeconds: null };

    const result = error
      ? progress
      : await callApi(LABEL, connection, path, { scheme: "Key", accept: isJobsOwnFailure });
    const facts = { jobId, kind: "request", rawEvent: status, model };
    const event =
      error || result.status >= 400
        ? jobEvent("failed", {
            ...facts,
            dedupeKey: terminalKey(jobId, "ERROR"),
            error: readFailure(error, result.json),
          })
        : jobEvent("completed", {
            ...facts,
            dedupeKey: terminalKey(jobId, "OK"),
            outputs: findOutputs(result.json),
          });
    return { finished: true, event, body: result.body, costFinal: true };
  },
};
