import { writeCsv } from "./csv";
import type { FieldIn } from "./fields";
import type { JobFilter } from "./filter-schema";
import { listJobs } from "./list";
import { metadataValueOf } from "./metadata-pairs";
import type { Job } from "./schemas";

/** Small, since a page is held in several forms at once and one job can have a thousand links. */
const PAGE = { limit: 250, enough: 50 };

/** Each part of an error has a column, such as `errorCode`. */
type ErrorColumn = `error${Capitalize<Exclude<keyof NonNullable<Job["error"]>, "message">>}`;

type Cell = (job: Job) => unknown;

/** Add a column at the end, since scripts may read them by position. */
const CSV_COLUMNS = {
  source: (job) => job.source,
  provider: (job) => job.provider,
  jobId: (job) => job.jobId,
  outcome: (job) => job.outcome,
  rawEvent: (job) => job.rawEvent,
  model: (job) => job.model,
  costUsd: (job) => job.costUsd,
  error: (job) => job.error?.message,
  errorCode: (job) => job.error?.code,
  duplicates: (job) => job.duplicates,
  retries: (job) => job.retries,
  degraded: (job) => job.degraded,
  overflow: (job) => job.overflow,
  conflicting: (job) => job.conflicting,
  test: (job) => job.test,
  via: (job) => job.via,
  forwarding: (job) => job.forwarding?.state,
  forwardAttempts: (job) => job.forwarding?.attempts,
  createdAt: (job) => job.createdAt,
  occurredAt: (job) => job.occurredAt,
  outputs: (job) => job.outputs.map((output) => output.url).join(" "),
  metadata: (job) => job.metadata,
  files: (job) => job.outputs.flatMap(({ file }) => (file?.state === "kept" ? file.url : [])).join(" "),
  prompt: (job) => job.prompt,
  estimatedUsd: (job) => job.estimatedUsd,
  durationSeconds: (job) => job.durationSeconds,
  queuedSeconds: (job) => job.queuedSeconds,
  errorCategory: (job) => job.error?.category,
  errorRetryable: (job) => job.error?.retryable,
} satisfies Record<FieldIn<"csv"> | ErrorColumn | "forwardAttempts" | "files", Cell>;

interface CsvOptions {
  bom?: boolean;
  metadataColumn?: string[];
}

function csvOf(jobs: Job[], isFirst: boolean, { bom = false, metadataColumn = [] }: CsvOptions): string {
  const columns: Record<string, Cell> = { ...CSV_COLUMNS };
  for (const key of metadataColumn) columns[`metadata.${key}`] = (job) => metadataValueOf(job.metadata, key);
  const records = jobs.map((job) => Object.values(columns).map((cell) => cell(job)));
  return writeCsv(records, { columns: Object.keys(columns), header: isFirst, bom: isFirst && bom });
}

const FORMATS = {
  csv: { mediaType: "text/csv; charset=utf-8", write: csvOf },
  jsonl: {
    mediaType: "application/x-ndjson",
    write: (jobs: Job[]) => jobs.map((job) => `${JSON.stringify(job)}\n`).join(""),
  },
};

/** Reads a page only when the client has taken the last, and holds no connection in between. */
export async function exportJobs(
  filter: JobFilter,
  format: keyof typeof FORMATS,
  options: CsvOptions = {},
): Promise<Response> {
  const { mediaType, write } = FORMATS[format];
  // Read before answering, so that a failure is an error reply and not a broken download.
  let page = await listJobs(filter, PAGE);
  const body = new ReadableStream<Uint8Array>({
    start: (stream) => stream.enqueue(Buffer.from(write(page.data, true, options))),
    async pull(stream) {
      if (!page.nextCursor) return stream.close();
      page = await listJobs(filter, { ...PAGE, cursor: page.nextCursor });
      stream.enqueue(Buffer.from(write(page.data, false, options)));
    },
  });
  return new Response(body, {
    headers: {
      "content-type": mediaType,
      "content-disposition": `attachment; filename="landfall-jobs.${format}"`,
      "cache-control": "no-store",
    },
  });
}
