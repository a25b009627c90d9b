"use client";

import dynamic from "next/dynamic";
import { useState } from "react";
import { apiPath, useApi } from "@/components/ui/api";
import { ReadAhead } from "@/components/ui/read-ahead";
import { Loaded, Loading } from "@/components/ui/states";
import { useView } from "@/components/ui/use-view";
import { ATTENTION_PATH, Attention } from "./attention";
import { Dashboard, useRange } from "./dashboard";
import { HEALTH_PATH } from "./model-health";

const FirstRun = dynamic(() => import("@/components/first-run/first-run").then((module) => module.FirstRun), {
  loading: Loading,
  ssr: false,
});

/** The first-run guide until there is a real job. */
function GuideOrDashboard() {
  const [range] = useRange();
  const [hadJobs, setHadJobs] = useState(false);
  // The dashboard's own figures nearly always settle it, which spares the server a read.
  const hasRecentJobs = Boolean(useView(apiPath("/overview", { range }), false).data?.total.jobs);
  const first = useApi(hadJobs || hasRecentJobs ? null : apiPath("/jobs", { limit: 1, test: false }), {
    live: true,
  });
  const hasJobs = hadJobs || hasRecentJobs || Boolean(first.data?.data.length);
  if (hasJobs && !hadJobs) setHadJobs(true);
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
  return (
    <>
      <ReadAhead paths={[ATTENTION_PATH, HEALTH_PATH]} />
      <GuideOrDashboard />
    </>
  );
}
