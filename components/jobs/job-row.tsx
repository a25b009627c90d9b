import { memo } from "react";
import { RowRedeliver } from "@/components/redelivery/row-redeliver";
import { OutcomeBadge } from "@/components/ui/badge";
import { formatCount, formatSeconds, plural } from "@/components/ui/format";
import { RelativeTime } from "@/components/ui/relative-time";
import type { RowProps } from "@/components/ui/use-list";
import type { MetadataPair } from "@/lib/jobs/metadata-pairs";
import type { Job } from "@/lib/jobs/schemas";
import { keyOfJob } from "./job-key";
import { JobMarks } from "./job-marks";
import { MetadataCell } from "./metadata-cell";
import { Amount, Headline, headlineOf, isUnchanged } from "./row-parts";
import { RowPicture } from "./row-picture";

/** What the table gives every row alike. */
export interface RowSettings {
  /** The metadata keys of each column. */
  columns: string[][];
  onTick: (keys: string[], isTicked: boolean) => void;
  onFilter: (pair: MetadataPair) => void;
}

interface JobRowProps extends RowSettings, RowProps {
  job: Job;
  isTicked: boolean;
  isForwarding: boolean;
}

/** `data-unit` is shown on a phone, which has no headings. */
function CountCell({ name, value, units }: { name: string; value: number; units: [string, string] }) {
  return (
    <td className={`count ${name}`} data-unit={value > 0 ? units[value === 1 ? 0 : 1] : undefined}>
      {formatCount(value)}
    </td>
  );
}

function Duration({ job: { durationSeconds, queuedSeconds } }: { job: Job }) {
  if (durationSeconds === null) return null;
  const queued = queuedSeconds === null ? undefined : `${formatSeconds(queuedSeconds)} of it in the queue`;
  return <small title={queued}>{`took ${formatSeconds(durationSeconds)}`}</small>;
}

/** Its look is in jobs-table.css. */
export const JobRow = memo(function JobRow(props: JobRowProps) {
  const { job, isTicked, isForwarding, columns, onTick, onFilter, ...row } = props;
  const { source, jobId, model, forwarding } = job;
  const headline = headlineOf(job);
  const identity = [model, source, jobId].filter((part) => part && part !== headline).join(" · ");
  return (
    <tr {...row}>
      <td className="tick">
        <label>
          <input
            type="checkbox"
            aria-label={`Select ${jobId}`}
            checked={isTicked}
            onChange={(event) => onTick([keyOfJob(job)], event.target.checked)}
          />
        </label>
      </td>
      <td className="job">
        <RowPicture outputs={job.outputs} />
        <p>
          <Headline job={job} />
          <JobMarks job={job} />
        </p>
        <small>{identity}</small>
      </td>
      <td className="outcome">
        <OutcomeBadge outcome={job.outcome} />
        <small title={job.rawEvent ?? undefined}>{job.rawEvent}</small>
      </td>
      {columns.map((keys) => (
        <td key={keys[0]} className="meta">
          {keys.map((key) => (
            <MetadataCell key={key} job={job} name={key} onFilter={onFilter} />
          ))}
        </td>
      ))}
      <td className="cost">
        <Amount job={job} />
        {job.costUsd === null && job.estimatedUsd !== null && <small>estimate</small>}
      </td>
      <CountCell name="duplicates" value={job.duplicates} units={["duplicate", "duplicates"]} />
      <CountCell name="retries" value={job.retries} units={["retry", "retries"]} />
      {isForwarding && (
        <td className="forward" data-state={forwarding?.state}>
          {forwarding && <span>{forwarding.state}</span>}
          {forwarding && forwarding.attempts > 1 && <small>{plural(forwarding.attempts, "attempt")}</small>}
        </td>
      )}
      <td className="time">
        <RelativeTime time={job.createdAt} />
        <Duration job={job} />
      </td>
      <td className="action">
        <RowRedeliver job={job} />
      </td>
    </tr>
  );
}, isUnchanged);
