import { stringify } from "csv-stringify/sync";
import type { FieldIn } from "./fields";
import type { JobFilter } from "./filter-schema";
import { listJobs } from "./list";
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

const csvRecord = (job: Job) => Object.values(CSV_COLUMNS).map((cell) => cell(job));

/** Spreadsheets run a cell that starts like a formula, some of them even after spaces. */
const asText = (cell: string) => (/^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(cell) ? `'${cell}` : cell);

const FORMATS = {
  csv: {
    mediaType: "text/csv; charset=utf-8",
    write: (jobs: Job[], isFirst: boolean, bom: boolean) =>
      stringify(jobs.map(csvRecord), {
        columns: Object.keys(CSV_COLUMNS),
        header: isFirst,
        bom: isFirst && bom,
        // Where the separator is a semicolon or a tab, a formula could otherwise start inside a cell.
        quoted_match: /[;\t\r]/,
        cast: { boolean: String, string: asText },
      }),
  },
  jsonl: {
    mediaType: "application/x-ndjson",
    write: (jobs: Job[]) => jobs.map((job) => `${JSON.stringify(job)}\n`).join(""),
  },
};

/** Reads a page only when the client has taken the last, and holds no connection in between. */
export async function exportJobs(
  filter: JobFilter,
  format: keyof typeof FORMATS,
  bom = false,
): Promise<Response> {
  const { mediaType, write } = FORMATS[format];
  // Read before answering, so that a failure is an error reply and not a broken download.
  let page = await listJobs(filter, PAGE);
  const body = new ReadableStream<Uint8Array>({
    start: (stream) => stream.enqueue(Buffer.from(write(page.data, true, bom))),
    async pull(stream) {
      if (!page.nextCursor) return stream.close();
      page = await listJobs(filter, { ...PAGE, cursor: page.nextCursor });
      stream.enqueue(Buffer.from(write(page.data, false, bom)));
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
