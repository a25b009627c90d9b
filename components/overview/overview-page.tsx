"use client";

import dynamic from "next/dynamic";
import { useState } from "react";
import { histogramPath } from "@/components/jobs/job-histogram";
import { apiPath, useApi } from "@/components/ui/api";
import { useTimeZone } from "@/components/ui/preferences";
import { Loaded, Loading } from "@/components/ui/states";
import { ATTENTION_PATH, Attention } from "./attention";
import { Dashboard, useRange } from "./dashboard";
import { HEALTH_PATH } from "./model-health";
import { ReadAhead } from "./read-ahead";

const FirstRun = dynamic(() => import("@/components/first-run/first-run").then((module) => module.FirstRun), {
  loading: Loading,
  ssr: false,
});

/** The first-run guide until there is a real job. */
function GuideOrDashboard() {
  const [hasJobs, setHasJobs] = useState(false);
  const first = useApi(hasJobs ? null : apiPath("/jobs", { limit: 1, test: false }), { live: true });
  if (first.data?.data.length && !hasJobs) setHasJobs(true);
  if (hasJobs) return <Dashboard />;
  return (
    <Loaded query={first}>
      {() => (
        <>
          <FirstRun />
          <div className="mx-auto w-full max-w-3xl">
            <Attention duringFirstRun />
          </div>
        </>
      )}
    </Loaded>
  );
}

export function OverviewPage() {
  const [range] = useRange();
  const histogram = histogramPath({ range, test: false }, useTimeZone());
  return (
    <>
      <ReadAhead paths={[apiPath("/overview", { range }), HEALTH_PATH, ATTENTION_PATH, histogram]} />
      <GuideOrDashboard />
    </>
  );
}
