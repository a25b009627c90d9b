import { ProviderApiError } from "../api-error";
import { isValidJobId, terminalKey } from "../ids";
import { readFailedRequests } from "../shared/batches";
import { degradedBy, jobEvent } from "../shared/events";
import {
  type Fields,
  fieldsOf,
  listOf,
  readError,
  readName,
  readPrompt,
  readStageTime,
  readTime,
} from "../shared/fields";
import { callApi, requireStatus, segment } from "../shared/http";
import { inlineOutput, MAX_OUTPUTS } from "../shared/outputs";
import type { JobError, JobRef, Output, ProviderApi, ReadOutput } from "../types";
import { FAMILIES } from "./families";

const LABEL = "OpenAI";
const CONTENT_PATH = /^\/v1\/(files|videos)\/[^/]+\/content$/;

function familyOf({ kind, jobId }: JobRef) {
  return FAMILIES.find((family) =>
    kind === null ? jobId.startsWith(family.idPrefix) : family.kind === kind,
  );
}

function pollingObstacle(job: JobRef): string {
  return familyOf(job)
    ? "An eval run cannot be polled: its URL holds the id of its eval, which OpenAI's webhook leaves out."
    : "This id does not show what kind of OpenAI job it is. Give its kind, such as response or batch.";
}

function readFailure(job: Fields): JobError | null {
  const reason = readName(fieldsOf(job.incomplete_details).reason);
  return (
    readError(job.error) ??
    readError(listOf(fieldsOf(job.errors).data)[0]) ??
    readError(reason && { message: `The response is incomplete: ${reason}`, code: reason })
  );
}

function readFiles(job: Fields, apiUrl: string): Output[] {
  return [job.output_file_id, ...listOf(job.result_files).slice(0, MAX_OUTPUTS - 1)]
    .filter(isValidJobId)
    .map((id) => ({
      url: `${apiUrl}/v1/files/${segment(id)}/content`,
      kind: "file",
      expiresAt: null,
      needsKey: true,
    }));
}

/** A response holds its images as base64. */
function readImages(job: Fields): ReadOutput[] {
  return listOf(job.output)
    .slice(0, MAX_OUTPUTS)
    .map(fieldsOf)
    .flatMap(({ type, result, output_format: format }) => {
      if (type !== "image_generation_call" || typeof result !== "string" || result === "") return [];
      const subtype = format === "jpeg" || format === "webp" ? format : "png";
      return inlineOutput(Buffer.from(result, "base64"), `image/${subtype}`);
    });
}

function readVideo(job: Fields, jobUrl: string): Output[] {
  const expiresAt = readTime(job.expires_at)?.toISOString() ?? null;
  return job.status === "completed"
    ? [{ url: `${jobUrl}/content`, kind: "video", expiresAt, needsKey: true }]
    : [];
}

function factsInReply(json: unknown) {
  const job = fieldsOf(json);
  const ends = [job[`${readName(job.status)}_at`], job.finished_at, job.completed_at];
  return {
    // Only a video's is text. A response's `prompt` names a template, and its input is not repeated.
    prompt: readPrompt(job.prompt),
    submittedAt: readStageTime(job.created_at),
    startedAt: readStageTime(job.in_progress_at),
    endedAt: ends.map(readStageTime).find(Boolean) ?? null,
  };
}

export const api: ProviderApi = {
  defaultUrl: "https://api.openai.com",
  rateLimit: { reads: 300, writes: 60 },
  whyNotPollable: (job) => (familyOf(job)?.path ? null : pollingObstacle(job)),
  hasMoreDetails: (kind) => FAMILIES.some((family) => family.kind === kind && family.path !== null),
  factsInReply,

  async poll(connection, ref) {
    const family = familyOf(ref);
    if (!family?.path) throw new ProviderApiError("refused", pollingObstacle(ref));
    const path = `${family.path}/${segment(ref.jobId)}`;
    const { json, body } = await callApi(LABEL, connection, path);
    const job = fieldsOf(json);
    const status = requireStatus(LABEL, job.status);
    const meaning = family.endings.get(status);
    if (!meaning) return { finished: false, status, retryAfterSeconds: null };
    const failedRequests = readFailedRequests(job);
    const event = jobEvent(degradedBy(failedRequests, meaning), {
      jobId: ref.jobId,
      kind: family.kind,
      dedupeKey: terminalKey(ref.jobId, status),
      rawEvent: status,
      occurredAt: readTime(job[`${status}_at`]) ?? readTime(job.finished_at),
      model: readName(job.model),
      outputs:
        family.kind === "video"
          ? readVideo(job, connection.apiUrl + path)
          : [...readImages(job), ...readFiles(job, connection.apiUrl)],
      error: readFailure(job) ?? failedRequests,
      ...factsInReply(job),
    });
    // OpenAI reports tokens, never money, so no cost is to come.
    return { finished: true, event, body, costFinal: true };
  },

  downloadHeaders: ({ apiUrl, apiKey }, url) =>
    url.origin === apiUrl && CONTENT_PATH.test(url.pathname) ? { authorization: `Bearer ${apiKey}` } : null,
};
