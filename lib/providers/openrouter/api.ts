import { jobEvent } from "../shared/events";
import { fieldsOf } from "../shared/fields";
import { callApi, requireStatus, segment } from "../shared/http";
import type { ProviderApi } from "../types";
import { DEFAULT_URL, dedupeKeyOf, OWN_ORIGINS, readDetails, TERMINAL_STATUSES } from "./read";

const LABEL = "OpenRouter";
const CONTENT_PATH = /^\/api\/v1\/videos\/[^/]+\/content$/;

export const api: ProviderApi = {
  defaultUrl: DEFAULT_URL,
  rateLimit: { reads: 300, writes: 60 },
  whyNotPollable: () => null,
  hasMoreDetails: (kind) => kind === "batch",

  async poll(connection, job) {
    const { jobId } = job;
    const kind = job.kind ?? (/^batch[_-]/.test(jobId) ? "batch" : "video");
    const path = `/api/v1/${kind === "batch" ? "batches" : "videos"}/${segment(jobId)}`;
    const { json, body } = await callApi(LABEL, connection, path);
    const data = fieldsOf(json);
    const status = requireStatus(LABEL, data.status);
    const meaning = TERMINAL_STATUSES.get(status);
    if (!meaning) return { finished: false, status, retryAfterSeconds: kind === "batch" ? 60 : null };
    const facts = { jobId, kind, dedupeKey: dedupeKeyOf(jobId, status), rawEvent: status };
    const event = jobEvent(meaning, { ...facts, ...readDetails(data, connection.apiUrl) });
    return { finished: true, event, body, costFinal: true };
  },

  downloadHeaders({ apiUrl, apiKey }, url) {
    // A key entered for OpenRouter holds on its regional hosts; one entered for anywhere else stays there.
    const isKeysOrigin = url.origin === apiUrl || (OWN_ORIGINS.has(apiUrl) && OWN_ORIGINS.has(url.origin));
    return isKeysOrigin && CONTENT_PATH.test(url.pathname) ? { authorization: `Bearer ${apiKey}` } : null;
  },
};
