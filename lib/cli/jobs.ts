import { z } from "zod";
import { pageOf } from "@/lib/common/schemas";
import type { Job } from "@/lib/jobs/schemas";
import { tell } from "@/lib/runtime/progress";
import type { Pair } from "./arguments";
import { jobTable } from "./job-table";
import {
  filterQuery,
  type JobFilterOptions,
  type Query,
  type Remote,
  type RemoteOptions,
  remoteOf,
} from "./remote";
import { printable } from "./terminal-text";

const LARGEST_PAGE = 200;

interface JobsOptions extends RemoteOptions, JobFilterOptions {
  outcome?: string[];
  model?: string[];
  errorCategory?: string;
  forwarding?: string;
  since?: Date;
  until?: Date;
  filter?: Pair[];
  limit: number;
  json?: boolean;
}

/** A job's own schema would load the database's client, and drop the fields of a newer Landfall. */
const jobPage = pageOf(z.custom<Job>((job) => typeof job === "object" && job !== null && "jobId" in job));

function queryOf(search: string[], options: JobsOptions): Query {
  const { since, until } = options;
  if (since && until && since > until) throw new Error("--since must not be later than --until.");
  return [
    ["q", search.join(" ")],
    ...filterQuery(options),
    ["outcome", options.outcome?.join(",")],
    ...(options.model ?? []).map((model): Pair => ["model", model]),
    ["errorCategory", options.errorCategory],
    ["forwarding", options.forwarding],
    ["from", since?.toISOString()],
    ["to", until?.toISOString()],
    ...(options.filter ?? []),
  ];
}

/** The API names a value that it refuses by its parameter, such as `outcome.0`. */
function nameOptions(error: Error): never {
  const parameter = /(?<=^|; )(outcome|model|errorCategory|forwarding)(?:\.\d+)?:/g;
  throw new Error(
    error.message.replace(parameter, (_, name) => `--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}`),
  );
}

/** From release 0.1.0, a page can be short or empty before the end. */
async function* readPages(remote: Remote, query: Query, limit: number) {
  let cursor: string | undefined;
  let left = limit;
  do {
    const place: Query = [
      ["limit", String(Math.min(left, LARGEST_PAGE))],
      ["cursor", cursor],
    ];
    const { data, nextCursor } = await remote.get("/jobs", jobPage, [...query, ...place]).catch(nameOptions);
    cursor = nextCursor ?? undefined;
    left -= data.length;
    yield { data, isEnd: !cursor, isLast: !cursor || left <= 0 };
  } while (cursor && left > 0);
}

/** Waits for a slow reader. False once the reader has gone, as `head` does. */
function print(lines: string[]): Promise<boolean> {
  return new Promise((resolve, reject) => {
    process.stdout.write(lines.map((line) => `${line}\n`).join(""), (error) => {
      if (error && (error as NodeJS.ErrnoException).code !== "EPIPE") reject(error);
      else resolve(!error);
    });
  });
}

export async function jobs(search: string[], options: JobsOptions): Promise<void> {
  const remote = remoteOf(options);
  const query = queryOf(search, options);
  // The list would take a mistyped source for one that has no jobs.
  await Promise.all((options.source ?? []).map((slug) => remote.get(`/sources/${slug}`, z.unknown())));
  // `print` deals with these.
  process.stdout.on("error", () => {});

  const linesOf = options.json
    ? (batch: Job[]) => batch.map((job) => printable(JSON.stringify(job)))
    : jobTable(process.stdout.isTTY ? process.stdout.columns : undefined);
  const waiting: Job[] = [];
  let count = 0;
  for await (const { data, isEnd, isLast } of readPages(remote, query, options.limit)) {
    waiting.push(...data);
    count += data.length;
    // A table takes its widths from its first rows, so it waits for a good many.
    const isReady = options.json || isLast || count >= LARGEST_PAGE;
    if (isReady && waiting.length > 0 && !(await print(linesOf(waiting.splice(0))))) return;
    if (isLast && !isEnd)
      tell(`Stopped after the newest ${count}. For more, raise --limit or give --limit all.`);
  }
  if (count === 0) tell(query.some(([, value]) => value) ? "No job matches." : "There are no jobs yet.");
}
