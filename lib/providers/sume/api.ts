import { isValidJobId } from "../ids";
import { jobEvent, meaningOf } from "../shared/events";
import { type Fields, fieldsOf, isObject, readName, readTime } from "../shared/fields";
import { callApi, readDelay, requireStatus, segment } from "../shared/http";
import { listPage, readWebhookUrl, unreadableJob } from "../shared/lists";
import type { ApiConnection, EventMeaning, JobRef, ListedJob, PollResult, ProviderApi } from "../types";
import { finishTime, RUN_OUTCOMES, readDetails } from "./read";

const LABEL = "Sume";
const PAGE_SIZE = 100;

const TERMINAL_STATUSES = new Map<string, EventMeaning>([
  ["completed", "completed"],
  ["failed", "failed"],
  ["canceled", "canceled"],
]);

const isRun = (job: JobRef) => (job.kind === null ? /^[a-z]*run_/.test(job.jobId) : job.kind === "run");
const pathOf = (job: JobRef) => `/v1/${isRun(job) ? "format-runs" : "jobs"}/${segment(job.jobId)}`;
const recordIn = (data: Fields) => [data.job, data.run].find(isObject) ?? data;

async function getData(connection: ApiConnection, path: string) {
  const { json, body } = await callApi(LABEL, connection, path);
  return { data: fieldsOf(fieldsOf(json).data), body };
}

function webhookUrlOf(job: Fields): URL | null {
  // Sume does not document this object's fields.
  const delivery = fieldsOf(job.webhook_delivery);
  return readWebhookUrl(delivery.url ?? delivery.webhook_url);
}

function resultOf(job: JobRef, record: Fields, body: Buffer): PollResult {
  const status = requireStatus(LABEL, record.status ?? record.outcome);
  const meaning = meaningOf(RUN_OUTCOMES, record.outcome) ?? TERMINAL_STATUSES.get(status);
  if (!meaning) return { finished: false, status, retryAfterSeconds: null };
  const event = jobEvent(meaning, {
    jobId: job.jobId,
    kind: isRun(job) ? "run" : "job",
    dedupeKey: job.jobId,
    rawEvent: status,
    occurredAt: finishTime(record),
    ...readDetails(record),
  });
  const usage = record.usage_summary;
  // A job's summary is null until Sume has written it. A run's receipt may have no such field at all.
  const costFinal = fieldsOf(usage).final === true || (usage === undefined && isRun(job));
  return { finished: true, event, body, costFinal, webhookUrl: webhookUrlOf(record) };
}

async function pollRun(connection: ApiConnection, run: JobRef): Promise<PollResult> {
  const { data, body } = await getData(connection, pathOf(run));
  return resultOf(run, recordIn(data), body);
}

async function pollJob(connection: ApiConnection, job: JobRef): Promise<PollResult> {
  const { data: progress } = await getData(connection, `${pathOf(job)}/status`);
  const status = requireStatus(LABEL, progress.sume_status ?? progress.status);
  if (progress.terminal !== true && !TERMINAL_STATUSES.has(status.toLowerCase())) {
    const retryAfterSeconds =
      readDelay(progress.next_poll_after_seconds) ?? readDelay(progress.retry_after_seconds);
    return { finished: false, status, retryAfterSeconds };
  }
  // The status route may leave out the artifacts and the cost.
  const { data, body } = await getData(connection, pathOf(job));
  return resultOf(job, fieldsOf(data.job), body);
}

function readListed(value: unknown): ListedJob | null {
  const job = fieldsOf(value);
  const status = readName(job.status);
  const createdAt = readTime(job.created_at);
  if (!isValidJobId(job.id) || status === null || createdAt === null) return null;
  return {
    jobId: job.id,
    dedupeKey: job.id,
    kind: "job",
    model: readName(job.model),
    status,
    mayWantWebhook: job.communication_mode === "webhook" || isObject(job.webhook_delivery),
    webhookUrl: webhookUrlOf(job),
    createdAt,
    finishedAt: TERMINAL_STATUSES.has(status)
      ? (finishTime(job) ?? readTime(job.updated_at) ?? createdAt)
      : null,
  };
}

export const api: ProviderApi = {
  defaultUrl: "https://api.sume.com",
  rateLimit: { reads: 4800, writes: 120 },
  requestsPerPoll: 2,
  whyNotPollable: () => null,
  hasMoreDetails: (kind, event) => kind === "job" || event?.costUsd === null,
  factsInReply: (json) => readDetails(recordIn(fieldsOf(fieldsOf(json).data))),
  poll: (connection, job) => (isRun(job) ? pollRun(connection, job) : pollJob(connection, job)),

  async redeliver(connection, job) {
    // The route for runs is inferred from the one for jobs; Sume does not document it.
    await callApi(LABEL, connection, `${pathOf(job)}/webhook/redeliver`, { method: "POST" });
  },

  list: {
    async page(connection, cursor) {
      const query = new URLSearchParams({
        limit: String(PAGE_SIZE),
        ...(cursor && { starting_after: cursor }),
      });
      const { data } = await getData(connection, `/v1/jobs?${query}`);
      const nextCursor = isValidJobId(data.next_cursor) ? data.next_cursor : null;
      return listPage(LABEL, data.jobs, readListed, { cursor, nextCursor });
    },
    async entry(connection, jobId) {
      const job = readListed((await getData(connection, `/v1/jobs/${segment(jobId)}`)).data.job);
      if (!job) throw unreadableJob(LABEL);
      return job;
    },
  },
};
