import { isValidJobId, progressKey, terminalKey } from "../ids";
import { degradedBy, jobEvent, meaningOf, readEvent } from "../shared/events";
import {
  type Fields,
  fieldsOf,
  readError,
  readName,
  readPrompt,
  readSeconds,
  readStageTime,
  readTime,
} from "../shared/fields";
import { callApi, malformed, requireStatus, segment } from "../shared/http";
import { listPage, readWebhookUrl, unreadableJob } from "../shared/lists";
import { findOutputs } from "../shared/outputs";
import { noSettings } from "../shared/settings";
import { messageIdOf, standardWebhooks } from "../signing/standard-webhooks";
import {
  type EventMeaning,
  type JobError,
  type ListedJob,
  OUTPUTS_DELETED,
  type Provider,
  type ProviderApi,
  type ReadOutput,
} from "../types";

const LABEL = "Replicate";
const FILE_LIFETIME_MS = 3_600_000;
const FILE_HOST = /^https:\/\/([^/]+\.)?replicate\.delivery\//;

/** Replicate's code is at the end of the message, as in "(E1001)" or "(code: PA)". */
const QUOTED_CODE = /\((E\d{3,4})\)|\(code: (\w{1,20})\)/;

const STATUSES = new Map<string, EventMeaning>([
  ["starting", "pending"],
  ["processing", "pending"],
  ["succeeded", "completed"],
  ["failed", "failed"],
  ["canceled", "canceled"],
  ["aborted", "canceled"],
]);

const OUTPUT_REMOVED: JobError = {
  message: "Replicate had deleted the outputs before Landfall read them. It keeps them for an hour.",
  code: OUTPUTS_DELETED,
};

/** A training's own URL may be a prediction's, and then only its output tells them apart. */
function kindOf({ urls, output }: Fields): string {
  const { get } = fieldsOf(urls);
  const { version, weights } = fieldsOf(output);
  const isTraining = (typeof get === "string" && get.includes("/v1/trainings/")) || (version && weights);
  return isTraining ? "training" : "prediction";
}

/** Replicate deletes the files of a prediction made through its API an hour after it ends. */
function readOutputs(prediction: Fields, kind: string, finishedAt: Date | null): ReadOutput[] {
  const outputs = findOutputs(prediction.output);
  if (!finishedAt || prediction.source === "web" || kind === "training") return outputs;
  const expiresAt = readTime(finishedAt.getTime() + FILE_LIFETIME_MS)?.toISOString() ?? null;
  return outputs.map((output) => (FILE_HOST.test(output.url ?? "") ? { ...output, expiresAt } : output));
}

function removalOf({ status, data_removed, output }: Fields): JobError | null {
  const isRemoved = status === "succeeded" && data_removed === true && findOutputs(output).length === 0;
  return isRemoved ? OUTPUT_REMOVED : null;
}

function readFailure(value: unknown): JobError | null {
  const error = readError(value);
  const [, number, name] = QUOTED_CODE.exec(error?.message ?? "") ?? [];
  const code = number ?? name;
  return error && code ? { code, ...error } : error;
}

/** What is known from the start. */
function earlyFacts(prediction: Fields) {
  return {
    prompt: readPrompt(fieldsOf(prediction.input).prompt),
    submittedAt: readStageTime(prediction.created_at),
    startedAt: readStageTime(prediction.started_at),
  };
}

function factsInReply(json: unknown) {
  const prediction = fieldsOf(json);
  return {
    ...earlyFacts(prediction),
    endedAt: readStageTime(prediction.completed_at),
    // `total_time` includes the wait in the queue.
    computeSeconds: readSeconds(fieldsOf(prediction.metrics).predict_time),
    error: readFailure(prediction.error) ?? removalOf(prediction),
  };
}

function terminalFacts(prediction: Fields, jobId: string, status: string, kind: string) {
  const occurredAt = readTime(prediction.completed_at);
  return {
    kind,
    dedupeKey: terminalKey(jobId, status),
    occurredAt,
    model: readName(prediction.model),
    outputs: readOutputs(prediction, kind, occurredAt),
    ...factsInReply(prediction),
  };
}

function readListed(value: unknown): ListedJob | null {
  const prediction = fieldsOf(value);
  const { id, webhook, source } = prediction;
  const status = readName(prediction.status);
  const createdAt = readTime(prediction.created_at);
  if (!isValidJobId(id) || status === null || createdAt === null) return null;
  const isRunning = (STATUSES.get(status) ?? "pending") === "pending";
  return {
    jobId: id,
    dedupeKey: terminalKey(id, status),
    kind: "prediction",
    model: readName(prediction.model),
    status,
    // The list may never fill in `webhook`, so an empty one says nothing either way.
    mayWantWebhook: source !== "web",
    webhookUrl: readWebhookUrl(webhook),
    createdAt,
    finishedAt: isRunning ? null : (readTime(prediction.completed_at) ?? createdAt),
  };
}

/** Only the link's query is kept, so that it cannot lead the key anywhere else. */
function cursorIn(next: unknown): string | null {
  if (!next) return null;
  const query = typeof next === "string" && /\?([^#]+)/.exec(next)?.[1];
  if (!query) throw malformed(LABEL, "its link to the next page has no cursor");
  return String(new URLSearchParams(query));
}

const api: ProviderApi = {
  defaultUrl: "https://api.replicate.com",
  rateLimit: { reads: 3000, writes: 600 },
  whyNotPollable: () => null,
  hasMoreDetails: () => false,
  factsInReply,

  async poll(connection, { jobId, kind }) {
    const path = `/v1/${kind === "training" ? "trainings" : "predictions"}/${segment(jobId)}`;
    const { json, body } = await callApi(LABEL, connection, path);
    const prediction = fieldsOf(json);
    const status = requireStatus(LABEL, prediction.status);
    const meaning = STATUSES.get(status) ?? "pending";
    if (meaning === "pending") return { finished: false, status, retryAfterSeconds: null };
    const event = jobEvent(degradedBy(removalOf(prediction), meaning), {
      jobId,
      rawEvent: status,
      ...terminalFacts(prediction, jobId, status, kind ?? kindOf(prediction)),
    });
    return { finished: true, event, body, costFinal: true, webhookUrl: readWebhookUrl(prediction.webhook) };
  },

  list: {
    async page(connection, cursor) {
      const { json } = await callApi(LABEL, connection, `/v1/predictions${cursor ? `?${cursor}` : ""}`);
      const { results, next } = fieldsOf(json);
      return listPage(LABEL, results, readListed, { cursor, nextCursor: cursorIn(next) });
    },
    async entry(connection, jobId) {
      const job = readListed((await callApi(LABEL, connection, `/v1/predictions/${segment(jobId)}`)).json);
      if (!job) throw unreadableJob(LABEL);
      return job;
    },
  },
};

export const replicate: Provider = {
  label: LABEL,
  kinds: ["prediction", "training"],
  assumedKind: "prediction",
  events: STATUSES,
  hasExpiry: false,
  settingsSchema: noSettings,
  api,
  ...standardWebhooks,

  read(json, headers) {
    const prediction = fieldsOf(json);
    const stated = meaningOf(STATUSES, prediction.status);
    const meaning = stated && degradedBy(removalOf(prediction), stated);
    return readEvent({ name: prediction.status, id: prediction.id, meaning }, (jobId, status) => {
      const kind = kindOf(prediction);
      if (meaning !== "pending") return terminalFacts(prediction, jobId, status, kind);
      // Partial output is left out, so that it cannot stand in for the result.
      return {
        kind,
        dedupeKey: progressKey(jobId, messageIdOf(headers)),
        occurredAt: readTime(prediction.started_at) ?? readTime(prediction.created_at),
        model: readName(prediction.model),
        ...earlyFacts(prediction),
      };
    });
  },

  sample({ jobId, outcome, at }) {
    const prediction = {
      id: jobId,
      model: "example/image-1",
      status: outcome === "completed" ? "succeeded" : outcome,
      input: { prompt: "A kite over the sea" },
      output: null,
      error: outcome === "failed" ? "The input could not be read." : null,
      created_at: at,
      completed_at: at,
    };
    return Buffer.from(JSON.stringify(prediction));
  },

  guide: {
    steps: [
      "Get your signing secret: GET https://api.replicate.com/v1/webhooks/default/secret returns it as key.",
      'Pass this source\'s URL as webhook in each prediction. With "start" in the filter, Landfall knows of the job before it ends.',
      "Add an API token. Replicate retries for only about a minute, so Landfall checks its list of predictions for any that were missed.",
    ],
    requestExample:
      '{\n  "input": { "prompt": "A kite over the sea" },\n  "webhook": "{url}",\n  "webhook_events_filter": ["start", "completed"]\n}',
    queryExample: "customer=acme&order=7",
    secretHint: "Starts with whsec_. There is one for each user or organization.",
    apiKeyHint: "An API token of the account that makes the predictions.",
    settingFields: [],
  },
};
