"use client";

import { Download } from "lucide-react";
import dynamic from "next/dynamic";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import { useState } from "react";
import { CopyingNotice } from "@/components/files/copying-notice";
import { PasteIds } from "@/components/polling/paste-ids";
import { BulkCopy, BulkErase, BulkRedeliver } from "@/components/redelivery/bulk-buttons";
import { apiPath, apiUrl } from "@/components/ui/api";
import { Button, ButtonLink, buttonClass } from "@/components/ui/button";
import { plural } from "@/components/ui/format";
import { PageHeader } from "@/components/ui/layout";
import { ListView } from "@/components/ui/list-view";
import { SidePanel } from "@/components/ui/side-panel";
import { EmptyState, Loading, NoMatches } from "@/components/ui/states";
import { useList } from "@/components/ui/use-list";
import { jobPath } from "@/lib/jobs/paths";
import { ColumnPicker } from "./column-picker";
import { FilterBar } from "./filter-bar";
import { JobHistogram } from "./job-histogram";
import { isJobKey, jobOfKey, keyOfJob } from "./job-key";
import { JobsGallery } from "./jobs-gallery";
import { JobsTable } from "./jobs-table";
import { RejectedInstead } from "./rejected-instead";
import { type JobFilterState, useJobFilter } from "./use-job-filter";
import { useMetadataColumns } from "./use-metadata-columns";
import { ViewSwitch } from "./view-switch";

const JobView = dynamic(() => import("./job-view").then((module) => module.JobView), {
  loading: Loading,
  ssr: false,
});

const FORMATS = [
  ["csv", "CSV"],
  ["jsonl", "JSON Lines"],
] as const;

function ExportLinks({ query, columns }: { query: JobFilterState["pinned"]; columns: string[] }) {
  return FORMATS.map(([format, label]) => (
    <a
      key={format}
      download
      href={apiUrl(
        apiPath("/jobs/export", {
          ...query,
          format,
          ...(format === "csv" && { bom: true, metadataColumn: columns }),
        }),
      )}
      title="Export every job that matches the filters"
      className={buttonClass({ variant: "ghost" })}
    >
      <Download /> {label}
    </a>
  ));
}

const NO_TICKS: ReadonlySet<string> = new Set();

export function JobsPage() {
  const filter = useJobFilter();
  const columns = useMetadataColumns();
  const [view, setView] = useQueryState(
    "view",
    parseAsStringLiteral(["gallery"]).withOptions({ history: "push" }),
  );
  const path = apiPath("/jobs", filter.query);
  const [ticks, setTicks] = useState({ path, keys: NO_TICKS });
  if (ticks.path !== path) setTicks({ path, keys: NO_TICKS });
  const ticked = view ? NO_TICKS : ticks.keys;
  const setTicked = (keys: ReadonlySet<string>) => setTicks({ path, keys });
  const list = useList(path, {
    keyOf: keyOfJob,
    rowPath: (job) => jobPath(job.source, job.jobId),
    hold: ticked.size > 0,
  });
  const selected = list.selectedKey && isJobKey(list.selectedKey) ? jobOfKey(list.selectedKey) : null;
  const isEmpty = list.query.isSuccess && list.rows.length === 0;
  const isOnlySearched = Object.keys(filter.query).every((name) => name === "q");

  function tick(keys: string[], isTicked: boolean) {
    setTicked(new Set(isTicked ? [...ticked, ...keys] : [...ticked].filter((key) => !keys.includes(key))));
  }

  const empty = filter.isSet ? (
    <NoMatches onClear={filter.clear} />
  ) : (
    <EmptyState
      title="No job has arrived yet"
      action={
        <ButtonLink href="/" variant="primary">
          Connect a provider
        </ButtonLink>
      }
    >
      Jobs appear here as their webhooks arrive.
    </EmptyState>
  );

  return (
    <>
      <PageHeader
        title="Jobs"
        actions={
          <>
            <ViewSwitch view={view} onChange={setView} />
            <div className="flex max-sm:grow">
              <ColumnPicker columns={columns} />
              <ExportLinks query={filter.pinned} columns={columns.keys} />
            </div>
            <PasteIds source={filter.values.source.length === 1 ? filter.values.source[0] : undefined} />
            <BulkErase filter={filter.pinned} />
            <BulkCopy filter={filter.pinned} />
            <BulkRedeliver filter={filter.pinned} />
          </>
        }
      />
      <FilterBar filter={filter} />
      {(filter.isSet || !isEmpty) && (
        <JobHistogram
          query={filter.query}
          onPick={({ from, to }) => filter.set({ from: [from], to: [to], range: null })}
        />
      )}
      {isEmpty && isOnlySearched && <RejectedInstead jobId={filter.values.q[0]?.trim()} />}
      {view && (
        <CopyingNotice>The gallery draws its pictures from Landfall's copies, so it has none.</CopyingNotice>
      )}
      <ListView list={list} empty={empty}>
        {view ? (
          <JobsGallery list={list} />
        ) : (
          <JobsTable
            list={list}
            ticked={ticked}
            onTick={tick}
            columns={columns.keys}
            onFilter={(pair) => filter.set(filter.withPair(pair))}
          />
        )}
      </ListView>
      {ticked.size > 0 && (
        <section
          aria-label="Selected jobs"
          className="sticky bottom-4 z-10 mx-auto flex flex-wrap items-center gap-2 rounded-lg border border-line-strong bg-surface py-2 pr-2 pl-4 shadow-lg"
        >
          <span className="mr-2 font-medium">{plural(ticked.size, "job")} selected</span>
          <BulkRedeliver selection={[...ticked].map(jobOfKey)} />
          <BulkCopy selection={[...ticked].map(jobOfKey)} />
          <BulkErase selection={[...ticked].map(jobOfKey)} />
          <Button variant="ghost" onClick={() => setTicked(NO_TICKS)}>
            Clear
          </Button>
        </section>
      )}
      {selected && (
        <SidePanel title="Job" href={jobPath(selected.source, selected.jobId)} onClose={list.close}>
          <JobView key={list.selectedKey} {...selected} />
        </SidePanel>
      )}
    </>
  );
}
