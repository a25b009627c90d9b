"use client";

import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { SidePanel } from "@/components/ui/side-panel";
import { LoadError, Loading } from "@/components/ui/states";
import type { List } from "@/components/ui/use-list";
import { jobPath } from "@/lib/jobs/paths";
import type { Job } from "@/lib/jobs/schemas";
import { isJobKey, jobOfKey } from "./job-key";

/** Safari has no `requestIdleCallback`. */
const whenIdle = (act: () => void) => (window.requestIdleCallback ?? setTimeout)(act);

/** Not through `next/dynamic`, whose fallback React keeps up for 300 ms even when the code is there. */
function useJobView(isNeeded: boolean) {
  const [isIdle, setIdle] = useState(false);
  useEffect(() => void whenIdle(() => setIdle(true)), []);
  return useQuery({
    queryKey: ["code", "job-view"],
    queryFn: async () => (await import("@/components/job/job-view")).JobView,
    enabled: isNeeded || isIdle,
    staleTime: Number.POSITIVE_INFINITY,
  });
}

/** The open row's panel. Render it while none is open too, so that its code is ready. */
export function JobPanel({ list: { selectedKey: key, selectedRow, step, close } }: { list: List<Job> }) {
  const { data: JobView, error } = useJobView(key !== null);
  if (key === null || !isJobKey(key)) return null;
  const job = jobOfKey(key);
  return (
    <SidePanel title="Job" href={jobPath(job.source, job.jobId)} onStep={step} onClose={close}>
      {JobView && <JobView key={key} {...job} known={selectedRow} />}
      {!JobView && (error ? <LoadError error={error} retry={() => location.reload()} /> : <Loading />)}
    </SidePanel>
  );
}
