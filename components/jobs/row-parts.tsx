import { replaceEqualDeep } from "@tanstack/react-query";
import { formatExactUsd, formatUsd } from "@/components/ui/format";
import { jobPath } from "@/lib/jobs/paths";
import type { Job } from "@/lib/jobs/schemas";
import { CATEGORY_TEXT, retryText } from "./error-text";

/** For `memo`. A new job shifts the others, and the query then hands out copies of them. */
export const isUnchanged = <Props,>(before: Props, now: Props) => replaceEqualDeep(before, now) === before;

/** A prompt may run to pages, and a row shows one line. */
const LONGEST = 240;

/** What went wrong, or else what was asked for, or else the most that is known. */
export const headlineOf = ({ error, prompt, model, jobId }: Job) =>
  error?.message || prompt || model || jobId;

/** A real link, which works before the scripts run and opens in a new tab. The row around it is the tab stop. */
export function Headline({ job }: { job: Job }) {
  const { error } = job;
  const text = headlineOf(job).slice(0, LONGEST);
  const details = [text, error?.code, error && retryText(error.retryable)];
  return (
    <a
      data-opens
      href={jobPath(job.source, job.jobId)}
      tabIndex={-1}
      className={error?.message || job.prompt ? undefined : "name"}
      title={details.filter(Boolean).join("\n")}
    >
      {error && error.category !== "unknown" && (
        <b className="font-medium">{CATEGORY_TEXT[error.category]}: </b>
      )}
      <span>{text}</span>
    </a>
  );
}

/** An estimate is marked with a tilde. Nothing if neither is known. */
export function Amount({ job: { costUsd, estimatedUsd } }: { job: Job }) {
  const amount = costUsd ?? estimatedUsd;
  if (amount === null) return null;
  const isEstimate = costUsd === null;
  return (
    <span title={`${isEstimate ? "Estimated at " : ""}${formatExactUsd(amount)}`}>
      {`${isEstimate ? "~" : ""}${formatUsd(amount)}`}
    </span>
  );
}
