import { formatUsd } from "@/components/ui/format";
import type { Job } from "@/lib/jobs/schemas";
import { printable } from "./terminal-text";

const GAP = "  ";
/** For output that is not a terminal's. */
const LONGEST_DETAILS = 200;
const SHORTEST_DETAILS = 12;

interface Column {
  title: string;
  cell: (job: Job) => string | null | undefined;
  /** Where room is short, those of the lowest number stay. Those of 0 are what `replay` needs, and always do. */
  priority: number;
  /** Longer cells are cut. */
  widest?: number;
}

function costOf({ costUsd, estimatedUsd }: Job): string | null {
  if (costUsd !== null) return formatUsd(costUsd);
  return typeof estimatedUsd === "number" ? `~${formatUsd(estimatedUsd)}` : null;
}

function detailsOf({ error, metadata, prompt }: Job): string {
  const pairs = Object.entries(metadata ?? {}).map(
    ([key, value]) => `${key}=${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  return [error?.message, pairs.join(" "), prompt].filter(Boolean).join(" | ");
}

const COLUMNS: Column[] = [
  { title: "TIME (UTC)", cell: (job) => job.createdAt.slice(0, 16).replace("T", " "), priority: 1 },
  { title: "SOURCE", cell: (job) => job.source, priority: 0 },
  { title: "JOB ID", cell: (job) => job.jobId, priority: 0 },
  { title: "OUTCOME", cell: (job) => job.watch ?? job.outcome, priority: 0 },
  { title: "MODEL", cell: (job) => job.model, priority: 3, widest: 28 },
  { title: "COST", cell: costOf, priority: 2 },
];

/** Characters that take two of a terminal's cells: East Asian ones and emoji. */
const WIDE =
  /[\u1100-\u115F\u2E80-\uA4CF\uAC00-\uD7A3\uF900-\uFAFF\uFE30-\uFE6F\uFF00-\uFF60\uFFE0-\uFFE6\u{20000}-\u{3FFFD}\p{Emoji_Presentation}]|\uFE0F/u;
const isAscii = (text: string) => /^[ -~]*$/.test(text);

function* charactersOf(text: string): Generator<[character: string, width: number]> {
  for (const { segment } of new Intl.Segmenter().segment(text)) yield [segment, WIDE.test(segment) ? 2 : 1];
}

function widthOf(text: string): number {
  return isAscii(text) ? text.length : [...charactersOf(text)].reduce((sum, [, width]) => sum + width, 0);
}

function cut(text: string, room: number): string {
  if (isAscii(text)) return text.length > room ? `${text.slice(0, room - 1)}…` : text;
  let [kept, used] = ["", 0];
  for (const [character, width] of charactersOf(text)) {
    used += width;
    if (used > room) return `${kept}…`;
    if (used < room) kept += character;
  }
  return text;
}

const oneLine = (text: string, room: number) => cut(printable(text.replace(/\s+/g, " ").trim()), room);

function cellOf({ cell, widest }: Column, job: Job): string {
  const text = cell(job) ?? "-";
  return widest ? oneLine(text, widest) : printable(text);
}

function layOut(jobs: Job[], room: number) {
  const all = COLUMNS.map((column) => ({
    ...column,
    width: Math.max(column.title.length, ...jobs.map((job) => widthOf(cellOf(column, job)))),
  }));
  // The last column needs no gap after it.
  let left = room + GAP.length;
  const fitting = all
    .toSorted((a, b) => a.priority - b.priority)
    .filter(({ priority, width }) => {
      const fits = priority === 0 || width + GAP.length <= left;
      if (fits) left -= width + GAP.length;
      return fits;
    });
  const detailsWidth = Math.min(left - GAP.length, LONGEST_DETAILS);
  return { columns: all.filter((column) => fitting.includes(column)), detailsWidth };
}

/** Turns batches of jobs into the lines of one table. The first batch decides the columns and their widths. */
export function jobTable(terminalWidth: number | undefined): (jobs: Job[]) => string[] {
  let layout: ReturnType<typeof layOut> | undefined;
  return (jobs) => {
    const isFirst = !layout;
    layout ??= layOut(jobs, terminalWidth || Number.POSITIVE_INFINITY);
    const { columns, detailsWidth } = layout;
    const line = (textOf: (column: Column) => string, details: string) => {
      const cells = columns.map((column) => {
        const text = textOf(column);
        return text + " ".repeat(Math.max(column.width - widthOf(text), 0));
      });
      if (detailsWidth >= SHORTEST_DETAILS) cells.push(oneLine(details, detailsWidth));
      return cells.join(GAP).trimEnd();
    };
    const rows = jobs.map((job) => line((column) => cellOf(column, job), detailsOf(job)));
    return isFirst ? [line(({ title }) => title, "DETAILS"), ...rows] : rows;
  };
}
