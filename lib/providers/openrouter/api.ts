import { isValidJobId } from "../ids";
import { readFailedRequests } from "../shared/batches";
import { degradedBy, jobEvent } from "../shared/events";
import { type Fields, fieldsOf, isObject, listOf, readStageTime, readTime } from "../shared/fields";
import { callApi, ReplyTooLargeError, requireStatus, segment } from "../shared/http";
import type { ApiConnection, Output, ProviderApi } from "../types";
import { DEFAULT_URL, dedupeKeyOf, OWN_ORIGINS, readDetails, TERMINAL_STATUSES } from "./read";

const LABEL = "OpenRouter";
const CONTENT_PATH = /^\/api\/v1\/(videos\/[^/]+\/content|batches\/[^/]+)$/;
const MAX_BATCH_PAGES = 5;

async function findInList(connection: ApiConnection, batchId: string): Promise<Fields | undefined> {
  const query = new URLSearchParams({ limit: "100" });
  for (let page = 0; page < MAX_BATCH_PAGES; page++) {
    const { json } = await callApi(LABEL, connection, `/api/v1/batches?${query}`);
    const batches = listOf(fieldsOf(json).data).map(fieldsOf);
    const batch = batches.find(({ id }) => id === batchId);
    const lastId = batches.at(-1)?.id;
    if (batch || !isValidJobId(lastId)) return batch;
    query.set("after", lastId);
  }
  return undefined;
}

/** A batch comes with its results inline. When they are too large, its entry in the list stands in for it. */
async function getBatch(
  connection: ApiConnection,
  batchId: string,
): Promise<{ json: unknown; body: Buffer }> {
  try {
    return await callApi(LABEL, connection, `/api/v1/batches/${segment(batchId)}`);
  } catch (error) {
    const entry = error instanceof ReplyTooLargeError && (await findInList(connection, batchId));
    if (!entry) throw error;
    return { json: entry, body: Buffer.from(JSON.stringify(entry)) };
  }
}

/** The results are inline in the batch, at any size, so the batch's own URL is their link. */
function batchResults({ apiUrl }: ApiConnection, batchId: string): Output {
  const url = `${apiUrl}/api/v1/batches/${segment(batchId)}`;
  return { url, kind: "file", expiresAt: null, needsKey: true, contentType: "application/json" };
}

/** Only a batch has times. */
function factsInReply(json: unknown) {
  const batch = fieldsOf(json);
  return { submittedAt: readStageTime(batch.created_at), endedAt: readStageTime(batch.finalized_at) };
}

export const api: ProviderApi = {
  defaultUrl: DEFAULT_URL,
  rateLimit: { reads: 300, writes: 60 },
  whyNotPollable: () => null,
  hasMoreDetails: (kind, event) =>
    kind === "batch" || (event?.outcome === "completed" && event.costUsd === null),
  factsInReply,

  async poll(connection, job) {
    const { jobId } = job;
    const kind = job.kind ?? (/^batch[_-]/.test(jobId) ? "batch" : "video");
    const { json, body } = await (kind === "batch"
      ? getBatch(connection, jobId)
      : callApi(LABEL, connection, `/api/v1/videos/${segment(jobId)}`));
    const data = fieldsOf(json);
    const status = requireStatus(LABEL, data.status);
    const meaning = TERMINAL_STATUSES.get(status);
    if (!meaning) return { finished: false, status, retryAfterSeconds: kind === "batch" ? 60 : null };
    const details = readDetails(data, connection.apiUrl);
    const failedRequests = readFailedRequests(data);
    const hasResults = kind === "batch" && (meaning === "completed" || listOf(data.results).length > 0);
    const event = jobEvent(degradedBy(failedRequests, meaning), {
      jobId,
      kind,
      dedupeKey: dedupeKeyOf(jobId, status),
      rawEvent: status,
      occurredAt: readTime(data.finalized_at),
      ...details,
      ...factsInReply(data),
      outputs: hasResults ? [batchResults(connection, jobId)] : details.outputs,
      error: details.error ?? failedRequests,
    });
    // A job that did not complete has no `usage` unless it is to be charged.
    const isCharged = meaning === "completed" || isObject(data.usage);
    return { finished: true, event, body, costFinal: !isCharged || details.costUsd !== null };
  },

  downloadHeaders({ apiUrl, apiKey }, url) {
    // A key entered for OpenRouter holds on its regional hosts; one entered for anywhere else stays there.
    const isKeysOrigin = url.origin === apiUrl || (OWN_ORIGINS.has(apiUrl) && OWN_ORIGINS.has(url.origin));
    return isKeysOrigin && CONTENT_PATH.test(url.pathname) ? { authorization: `Bearer ${apiKey}` } : null;
  },
};
