"use client";

import { ForwardStateBadge } from "@/components/forwards/forward-state-badge";
import { RedeliverButton } from "@/components/redelivery/redeliver-button";
import { OutcomeBadge } from "@/components/ui/badge";
import { CopyText } from "@/components/ui/copy";
import { formatCount, formatUsd, plural } from "@/components/ui/format";
import { RelativeTime } from "@/components/ui/relative-time";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import type { List } from "@/components/ui/use-list";
import { useNarrow } from "@/components/ui/use-narrow";
import type { Job } from "@/lib/jobs/schemas";
import { keyOfJob } from "./job-key";
import { JobMarks } from "./job-marks";

export const RETRIES_MEANING =
  "Deliveries that were rejected here, so that the provider had to try again. Attempts that never reached Landfall cannot be known.";

interface JobsTableProps {
  list: List<Job>;
  ticked: ReadonlySet<string>;
  onTick: (keys: string[], isTicked: boolean) => void;
}

const Count = ({ value }: { value: number }) => (
  <span className={value > 0 ? "font-medium" : "text-muted"}>{formatCount(value)}</span>
);

/** On a narrow screen it also stands in for the columns that are hidden. */
function OutcomeCell({ job, isNarrow }: { job: Job; isNarrow: boolean }) {
  return (
    <>
      <div className="flex items-center gap-1.5 max-lg:pt-1">
        <span className="flex shrink-0 lg:w-22">
          <OutcomeBadge outcome={job.outcome} />
        </span>
        <div className="min-w-0 flex-1 text-xs/3.5">
          <div className="flex items-center gap-1.5 overflow-hidden">
            <span className="max-w-52 truncate font-mono text-muted" title={job.rawEvent ?? undefined}>
              {job.rawEvent}
            </span>
            <JobMarks job={job} />
          </div>
          {job.error && (
            <p className="w-0 min-w-full truncate" title={job.error.message}>
              {job.error.message}
            </p>
          )}
        </div>
      </div>
      {isNarrow && (
        <div className="flex gap-2 py-1 text-xs">
          <span className="truncate font-mono">{job.jobId}</span>
          <span className="text-muted">
            {job.duplicates > 0 && plural(job.duplicates, "duplicate")}{" "}
            {job.retries > 0 && plural(job.retries, "retry", "retries")}
          </span>
        </div>
      )}
    </>
  );
}

export function JobsTable({ list, ticked, onTick }: JobsTableProps) {
  const keys = list.rows.map(keyOfJob);
  const isNarrow = useNarrow();
  const isForwarding = list.rows.some((job) => job.forwarding);
  return (
    <Table label="Jobs" className="whitespace-nowrap text-[13px] [&_:is(td,th)]:px-2">
      <thead>
        <tr>
          <Th className="w-8 max-sm:hidden">
            <input
              type="checkbox"
              aria-label="Select every job on this page"
              checked={keys.every((key) => ticked.has(key))}
              onChange={(event) => onTick(keys, event.target.checked)}
              className="ml-1 block size-3.5"
            />
          </Th>
          <Th className="xl:min-w-88">
            <span className="inline-block lg:w-22.5">Outcome</span>{" "}
            <span className="max-lg:hidden">Raw event</span>
          </Th>
          <Th className="max-lg:hidden">Source</Th>
          <Th className="max-lg:hidden">Id</Th>
          <Th className="max-xl:hidden">Model</Th>
          <Th className="text-right max-xl:hidden">Cost</Th>
          <Th className="text-right max-lg:hidden" title="Authentic deliveries that repeated a stored event">
            Duplicates
          </Th>
          <Th className="text-right max-lg:hidden" title={RETRIES_MEANING}>
            Retries
          </Th>
          {isForwarding && <Th className="max-xl:hidden">Forward</Th>}
          <Th className="text-right">Time</Th>
          <Th className="max-sm:hidden">
            <span className="sr-only">Actions</span>
          </Th>
        </tr>
      </thead>
      <tbody>
        {list.rows.map((job) => (
          <Tr key={keyOfJob(job)} {...list.rowProps(job)}>
            <Td className="max-sm:hidden">
              <label className="-m-2 block p-2">
                <input
                  type="checkbox"
                  aria-label={`Select ${job.jobId}`}
                  checked={ticked.has(keyOfJob(job))}
                  onChange={(event) => onTick([keyOfJob(job)], event.target.checked)}
                  className="ml-1 block size-3.5"
                />
              </label>
            </Td>
            <Td className="py-0.5! max-lg:w-full max-lg:max-w-0">
              <OutcomeCell job={job} isNarrow={isNarrow} />
            </Td>
            <Td className="max-w-32 truncate max-lg:hidden">{job.source}</Td>
            <Td className="w-1/4 min-w-40 max-w-0 max-lg:hidden">
              <CopyText text={job.jobId} />
            </Td>
            <Td className="w-1/7 min-w-28 max-w-0 truncate max-xl:hidden" title={job.model ?? undefined}>
              {job.model ?? <span className="text-muted">–</span>}
            </Td>
            <Td className="text-right tabular-nums max-xl:hidden">
              {job.costUsd === null ? (
                <span className="text-muted" title="Unknown">
                  –
                </span>
              ) : (
                formatUsd(job.costUsd)
              )}
            </Td>
            <Td className="text-right tabular-nums max-lg:hidden">
              <Count value={job.duplicates} />
            </Td>
            <Td className="text-right tabular-nums max-lg:hidden">
              <Count value={job.retries} />
            </Td>
            {isForwarding && (
              <Td className="max-xl:hidden">{job.forwarding && <ForwardStateBadge {...job.forwarding} />}</Td>
            )}
            <Td className="min-w-18 text-right text-muted">
              <RelativeTime time={job.createdAt} />
            </Td>
            <Td className="text-right max-sm:hidden">
              <RedeliverButton
                compact
                source={job.source}
                jobId={job.jobId}
                finished={job.outcome !== "pending"}
              />
            </Td>
          </Tr>
        ))}
      </tbody>
    </Table>
  );
}
