"use client";

import type { ReactNode } from "react";
import { ForwardStateBadge } from "@/components/forwards/forward-state-badge";
import { RedeliverButton } from "@/components/redelivery/redeliver-button";
import { OutcomeBadge } from "@/components/ui/badge";
import { CopyText } from "@/components/ui/copy";
import { formatCount, formatSeconds, formatUsd, plural } from "@/components/ui/format";
import { RelativeTime } from "@/components/ui/relative-time";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import type { List } from "@/components/ui/use-list";
import { useNarrow } from "@/components/ui/use-narrow";
import type { MetadataPair } from "@/lib/jobs/metadata-pairs";
import type { Job } from "@/lib/jobs/schemas";
import { CATEGORY_TEXT, retryText } from "./error-text";
import { keyOfJob } from "./job-key";
import { JobMarks } from "./job-marks";
import { MetadataCell } from "./job-metadata";

export const RETRIES_MEANING =
  "Deliveries that were rejected here, so that the provider had to try again. Attempts that never reached Landfall cannot be known.";

export const ESTIMATE_MEANING = "From your app or your price list. The provider has reported no cost.";

interface JobsTableProps {
  list: List<Job>;
  ticked: ReadonlySet<string>;
  onTick: (keys: string[], isTicked: boolean) => void;
  /** The metadata keys that have a column. */
  columns: string[];
  onFilter: (pair: MetadataPair) => void;
}

const Count = ({ value }: { value: number }) => (
  <span className={value > 0 ? "font-medium" : "text-muted"}>{formatCount(value)}</span>
);

const UNKNOWN = (
  <span className="text-muted" title="Unknown">
    –
  </span>
);

const Stacked = ({ note, children }: { note: ReactNode; children: ReactNode }) => (
  <>
    <div className="truncate leading-4">{children}</div>
    <div className="truncate text-muted text-xs/3.5">{note}</div>
  </>
);

function Cost({ job: { costUsd, estimatedUsd } }: { job: Job }) {
  if (costUsd !== null) return formatUsd(costUsd);
  if (estimatedUsd === null) return UNKNOWN;
  return (
    <div title={ESTIMATE_MEANING}>
      <Stacked note="estimate">~{formatUsd(estimatedUsd)}</Stacked>
    </div>
  );
}

function Identity({ job: { model, source, jobId } }: { job: Job }) {
  return (
    <>
      <div className="truncate leading-4" title={model ?? undefined}>
        {model ?? UNKNOWN}
      </div>
      <div className="flex items-center gap-1.5 text-muted text-xs/3.5">
        <span className="max-w-1/2 shrink-0 truncate">{source}</span>
        <CopyText text={jobId} className="-my-1.25 min-w-0" />
      </div>
    </>
  );
}

function Duration({ job: { durationSeconds, queuedSeconds } }: { job: Job }) {
  if (durationSeconds === null) return null;
  const queued = queuedSeconds === null ? "" : `, ${formatSeconds(queuedSeconds)} queued`;
  return (
    <span
      className="tabular-nums"
      title={`${formatSeconds(durationSeconds)} from submission to the end${queued}`}
    >
      took {formatSeconds(durationSeconds)}
      <span className="max-[90rem]:hidden">{queued}</span>
    </span>
  );
}

/** What went wrong, or else what was asked for. */
function Summary({ job: { error, prompt } }: { job: Job }) {
  const text = error?.message ?? prompt;
  if (!text) return null;
  const details = [text, error?.code, error && retryText(error.retryable)];
  return (
    <p className="w-0 min-w-full truncate" title={details.filter(Boolean).join("\n")}>
      {error && error.category !== "unknown" && (
        <span className="font-medium">{CATEGORY_TEXT[error.category]}: </span>
      )}
      <span>{text}</span>
    </p>
  );
}

/** On a narrow screen it also stands in for the columns that are hidden. */
function OutcomeCell({ job, isNarrow, children }: { job: Job; isNarrow: boolean; children: ReactNode }) {
  return (
    <>
      <div className="flex items-center gap-1.5 max-lg:pt-1">
        <span className="flex shrink-0 lg:w-23">
          <OutcomeBadge outcome={job.outcome} />
        </span>
        <div className="min-w-0 flex-1 text-xs/3.5">
          <div className="flex w-0 min-w-full items-center gap-1.5 overflow-hidden">
            <span className="max-w-52 truncate font-mono text-muted" title={job.rawEvent ?? undefined}>
              {job.rawEvent}
            </span>
            <JobMarks job={job} />
          </div>
          <Summary job={job} />
        </div>
      </div>
      {isNarrow && (
        <div className="flex items-baseline gap-2 py-1 text-xs [&>button]:shrink-0 [&>button]:max-w-1/3">
          {children}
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

export function JobsTable({ list, ticked, onTick, columns, onFilter }: JobsTableProps) {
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
          <Th className="w-1/4 lg:min-w-68">
            <span className="inline-block lg:w-23.5">Outcome</span>{" "}
            <span className="max-lg:hidden">Raw event</span>
          </Th>
          {columns.map((key) => (
            <Th key={key} className="max-w-0 truncate max-lg:hidden" title={key}>
              {key}
            </Th>
          ))}
          <Th className="max-lg:hidden">Model, source and id</Th>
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
              <OutcomeCell job={job} isNarrow={isNarrow}>
                {columns[0] && <MetadataCell job={job} name={columns[0]} onFilter={onFilter} />}
              </OutcomeCell>
            </Td>
            {columns.map((key) => (
              <Td key={key} className="w-1/9 min-w-18 max-w-0 max-lg:hidden">
                {!isNarrow && <MetadataCell job={job} name={key} onFilter={onFilter} />}
              </Td>
            ))}
            <Td className="w-1/5 max-w-0 py-0! max-lg:hidden">
              <Identity job={job} />
            </Td>
            <Td className="py-0! text-right tabular-nums max-xl:hidden">
              <Cost job={job} />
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
            <Td className="min-w-18 py-0! text-right text-muted">
              <Stacked note={<Duration job={job} />}>
                <RelativeTime time={job.createdAt} />
              </Stacked>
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
