"use client";

import { Hint } from "@/components/ui/hint";
import type { List } from "@/components/ui/use-list";
import type { Job } from "@/lib/jobs/schemas";
import { DUPLICATES_MEANING, RETRIES_MEANING } from "./count-meanings";
import { keyOfJob } from "./job-key";
import { JobRow, type RowSettings } from "./job-row";
import { ICON_DEFINITIONS } from "./row-picture";
import "./jobs-table.css";

interface JobsTableProps extends RowSettings {
  list: List<Job>;
  ticked: ReadonlySet<string>;
}

export function JobsTable({ list, ticked, ...settings }: JobsTableProps) {
  const keys = list.rows.map(keyOfJob);
  const isForwarding = list.rows.some((job) => job.forwarding);
  return (
    <>
      {ICON_DEFINITIONS}
      <table aria-label="Jobs" className="jobs-table" data-columns={settings.columns.length}>
        <thead>
          <tr>
            <th className="tick">
              <label>
                <input
                  type="checkbox"
                  aria-label="Select every job on this page"
                  checked={keys.every((key) => ticked.has(key))}
                  onChange={(event) => settings.onTick(keys, event.target.checked)}
                />
              </label>
            </th>
            <th>Job</th>
            <th className="outcome">Outcome, raw event</th>
            {settings.columns.map((column) => (
              <th key={column[0]} className="meta" title={column.join(", ")}>
                {column.join(", ")}
              </th>
            ))}
            <th className="cost">Cost</th>
            <th className="count duplicates">Duplicates</th>
            <th className="count retries">
              Retries
              <Hint about="duplicates and retries">
                <span className="mb-1.5 block">{DUPLICATES_MEANING}</span>
                {RETRIES_MEANING}
              </Hint>
            </th>
            {isForwarding && <th className="forward">Forward</th>}
            <th className="time">Time</th>
            <th className="action">Actions</th>
          </tr>
        </thead>
        <tbody>
          {list.rows.map((job) => (
            <JobRow
              key={keyOfJob(job)}
              job={job}
              isTicked={ticked.has(keyOfJob(job))}
              isForwarding={isForwarding}
              {...settings}
              {...list.rowProps(job)}
            />
          ))}
        </tbody>
      </table>
    </>
  );
}
