import type { QueryClient } from "@tanstack/react-query";
import { readOptions } from "@/components/ui/api";
import { jobPath } from "@/lib/jobs/paths";

/** A pointer that crosses a row again this soon reads nothing. */
const FRESH_MS = 2_000;

/** Reads what `JobView` draws first. */
export function prefetchJob(client: QueryClient, source: string, jobId: string): void {
  for (const path of [jobPath(source, jobId), `/sources/${source}/api-status`]) {
    client.prefetchQuery({ ...readOptions(path), staleTime: FRESH_MS });
  }
}
