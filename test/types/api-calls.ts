// Checked by `npm run typecheck`, and never run: each expected error fails the check if it goes away.
import { api, apiPath, useApi, useApiMutation } from "@/components/ui/api";
import { useList } from "@/components/ui/use-list";
import { jobPath } from "@/lib/jobs/paths";

export function useCalls(id: string, anyPath: string) {
  useApi(jobPath(id, id)).data?.costUsd satisfies number | null | undefined;
  useList(apiPath("/jobs", { outcome: "failed", limit: 1 }), { keyOf: (job) => job.jobId });

  // @ts-expect-error A misspelt path, though it has the shape of /deliveries/{id}.
  useApi("/deliveries/group");
  // @ts-expect-error A missing parameter.
  useApi(`/jobs/${id}`);
  // @ts-expect-error A path that could be anything.
  useApi(anyPath);
  // @ts-expect-error A wrong path for a list's rows.
  useList("/jobs", { keyOf: (job) => job.jobId, rowPath: (job) => `/job/${job.jobId}` as const });
  // @ts-expect-error A method that the route does not have.
  useApiMutation("DELETE", "/jobs");
  // @ts-expect-error A query that nothing has checked.
  useApi("/jobs?limit=1");
  // @ts-expect-error A misspelt name in a query.
  apiPath("/jobs", { limit: 1, outcomes: "failed" });
  // @ts-expect-error A wrong value in a query.
  apiPath("/jobs", { outcome: "faild" });
  // @ts-expect-error A misspelt name in a body.
  useApiMutation("PATCH", `/destinations/${id}`).mutate({ pause: true });
  // @ts-expect-error A missing body.
  api("POST", "/tokens");
  // @ts-expect-error A field that the reply does not have.
  useApi("/jobs/count").data?.total;
}
