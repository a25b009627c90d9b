"use client";

import { parseAsStringLiteral, useQueryState } from "nuqs";
import { CopyingNotice } from "@/components/files/copying-notice";
import { PageHeader } from "@/components/ui/layout";
import { FilterBar } from "./filter-bar";
import { JobHistogram } from "./job-histogram";
import { JobList } from "./job-list";
import { JobsMenu } from "./jobs-menu";
import { useJobFilter } from "./use-job-filter";
import { ViewSwitch } from "./view-switch";

const VIEW = parseAsStringLiteral(["gallery"]).withOptions({ history: "push" });

/** It reads nothing itself, so that on the server its parts all read at once. */
export function JobsPage() {
  const filter = useJobFilter();
  const [view, setView] = useQueryState("view", VIEW);
  return (
    <>
      <PageHeader
        title="Jobs"
        actions={
          <>
            <ViewSwitch view={view} onChange={setView} />
            <JobsMenu filter={filter} />
          </>
        }
      />
      <FilterBar filter={filter} />
      <div className="[main:has([data-no-jobs])_&]:hidden">
        <JobHistogram
          query={filter.query}
          onPick={({ from, to }) => filter.set({ from: [from], to: [to], range: null })}
        />
      </div>
      {view && (
        <CopyingNotice>
          The gallery draws its pictures from Landfall's copies, so new jobs have none.
        </CopyingNotice>
      )}
      <JobList filter={filter} view={view} />
    </>
  );
}
