"use client";

import dynamic from "next/dynamic";
import { useState } from "react";
import { apiPath, useApi } from "@/components/ui/api";
import { Loaded, Loading } from "@/components/ui/states";
import { Attention } from "./attention";
import { Statistics } from "./statistics";

const FirstRun = dynamic(() => import("@/components/first-run/first-run").then((module) => module.FirstRun), {
  loading: Loading,
  ssr: false,
});

/** The first-run guide until there is a real job. */
export function OverviewPage() {
  const [hasJobs, setHasJobs] = useState(false);
  const first = useApi(hasJobs ? null : apiPath("/jobs", { limit: 1, test: false }), { live: true });
  if (first.data?.data.length && !hasJobs) setHasJobs(true);
  if (hasJobs) return <Statistics />;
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
