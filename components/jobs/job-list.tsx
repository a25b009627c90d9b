"use client";

import { useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { prefetchJob } from "@/components/job/prefetch-job";
import { apiPath } from "@/components/ui/api";
import { ListView } from "@/components/ui/list-view";
import { NoMatches } from "@/components/ui/states";
import { useList, useRowHandler } from "@/components/ui/use-list";
import type { MetadataPair } from "@/lib/jobs/metadata-pairs";
import { jobPath } from "@/lib/jobs/paths";
import { keyOfJob } from "./job-key";
import { JobPanel } from "./job-panel";
import { JobsGallery } from "./jobs-gallery";
import { JobsTable } from "./jobs-table";
import { NoJobsYet } from "./no-jobs-yet";
import { RejectedInstead } from "./rejected-instead";
import { TickedBar } from "./ticked-bar";
import type { JobFilterState } from "./use-job-filter";
import { columnsOf, useMetadataColumns } from "./use-metadata-columns";
import type { View } from "./view-switch";

const NO_TICKS: ReadonlySet<string> = new Set();

const NO_JOBS = (
  <div data-no-jobs>
    <NoJobsYet>Jobs appear here as their webhooks arrive.</NoJobsYet>
  </div>
);

export function JobList({ filter, view }: { filter: JobFilterState; view: View }) {
  const client = useQueryClient();
  const path = apiPath("/jobs", filter.query);
  const [ticks, setTicks] = useState({ path, keys: NO_TICKS });
  if (ticks.path !== path) setTicks({ path, keys: NO_TICKS });
  const ticked = view ? NO_TICKS : ticks.keys;
  const setTicked = (rows: string[]) => setTicks({ path, keys: new Set(rows) });
  const list = useList(path, {
    keyOf: keyOfJob,
    rowPath: (job) => jobPath(job.source, job.jobId),
    hold: ticked.size > 0,
    prefetch: (job) => prefetchJob(client, job.source, job.jobId),
  });
  const { keys } = useMetadataColumns();

  const onTick = useRowHandler((rows: string[], isTicked: boolean) =>
    setTicked(isTicked ? [...ticked, ...rows] : [...ticked].filter((key) => !rows.includes(key))),
  );
  const onFilter = useRowHandler((pair: MetadataPair) => filter.set(filter.withPair(pair)));
  const isEmpty = list.query.isSuccess && list.rows.length === 0;
  const isOnlySearched = Object.keys(filter.query).every((name) => name === "q");

  return (
    <>
      {isEmpty && isOnlySearched && <RejectedInstead jobId={filter.values.q[0]?.trim()} />}
      <ListView list={list} empty={filter.isSet ? <NoMatches onClear={filter.clear} /> : NO_JOBS}>
        {view ? (
          <JobsGallery list={list} whoseKey={keys[0]} />
        ) : (
          <JobsTable
            list={list}
            ticked={ticked}
            onTick={onTick}
            columns={columnsOf(keys)}
            onFilter={onFilter}
          />
        )}
      </ListView>
      {ticked.size > 0 && <TickedBar keys={ticked} onClear={() => setTicked([])} />}
      <JobPanel list={list} />
    </>
  );
}
