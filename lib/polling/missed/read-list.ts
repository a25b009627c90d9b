import { ProviderApiError } from "@/lib/providers/api-error";
import type { ApiConnection, JobList, ListPage } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import { apiAccess } from "../api-access";
import { type Priority, reserve } from "../budget";
import { callProvider } from "../call-provider";
import { sourceApiOf } from "../views";

/** The list is ordered by creation, and a job may have been made this long before it finished. */
export const LONGEST_JOB_MS = 24 * 3_600_000;

/** Makes one call if the rate limit has room for it, and otherwise says how long to wait, or why calls are paused. */
export async function readList<Result>(
  source: Source,
  priority: Priority,
  call: (list: JobList, connection: ApiConnection) => Promise<Result>,
): Promise<Result | ProviderApiError | { waitMs: number }> {
  const access = apiAccess(source);
  const list = access?.api.list;
  if (!access || !list) return new ProviderApiError("unauthorized", "The source's API key has been removed.");
  const waitMs = await reserve(access, "reads", priority);
  if (waitMs === 0) return callProvider(access, "reads", () => call(list, access.connection));
  const pause = (await sourceApiOf(source)).problems.find(
    ({ calls, pausedUntil }) => calls === "reads" && pausedUntil,
  );
  return pause ? new ProviderApiError("unavailable", pause.message) : { waitMs };
}

/** Whether every job made since that time has now been listed. */
export function reachesBackTo({ jobs, nextCursor }: ListPage, time: number): boolean {
  return nextCursor === null || (jobs.at(-1)?.createdAt.getTime() ?? time) < time;
}
