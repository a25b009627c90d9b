import type { ListedJob, ListPage } from "../types";
import { malformed } from "./http";

/** One odd entry is passed over. A page of nothing else must not pass for a list with no missed job. */
export function listPage(
  label: string,
  entries: unknown,
  read: (entry: unknown) => ListedJob | null,
  { cursor, nextCursor }: Record<"cursor" | "nextCursor", string | null>,
): ListPage {
  if (!Array.isArray(entries)) throw malformed(label, "it has no list of jobs");
  const jobs = entries.flatMap((entry) => read(entry) ?? []);
  if (jobs.length === 0 && entries.length > 0) throw unreadableJob(label);
  if (nextCursor !== null && nextCursor === cursor)
    throw malformed(label, "its list of jobs does not advance");
  return { jobs, nextCursor };
}

export const unreadableJob = (label: string) => malformed(label, "a job lacks its id, status or time");

export function readWebhookUrl(value: unknown): URL | null {
  return typeof value === "string" && /^https?:/i.test(value) && URL.canParse(value) ? new URL(value) : null;
}
