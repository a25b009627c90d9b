import { queryOptions, useQuery } from "@tanstack/react-query";
import { type ApiError, apiFetch, urlOf } from "./api";
import type { ApiPath, ReplyOf } from "./api-types";
import { useFirstReply, useFirstView } from "./first-view";
import { useTimeZone } from "./preferences";
import { browserTimeZone, pinRange } from "./time-range";

/** A `range` in the path is turned into a start at each reading, so it slides while the path stays the same. */
function pinnedPath(path: string, now: number, timeZone: string): string {
  const [route, search] = path.split("?");
  const query = new URLSearchParams(search);
  const pinned = pinRange({ range: query.get("range") }, now, timeZone);
  query.delete("range");
  if ("from" in pinned) query.set("from", String(pinned.from));
  return query.size > 0 ? `${route}?${query}` : `${route}`;
}

export async function readView<Reply>(path: string, signal?: AbortSignal): Promise<Reply> {
  return (await apiFetch(pinnedPath(path, Date.now(), browserTimeZone()), { signal })).json();
}

export const viewOptions = <Reply>(path: string, everyMs: number | false) =>
  queryOptions<Reply, ApiError>({
    queryKey: ["api", path],
    queryFn: ({ signal }) => readView(path, signal),
    refetchInterval: everyMs,
    gcTime: 0,
  });

/** `viewOptions`, starting from what the server drew. With `later`, the server does not wait for it. */
export function useViewOptions<Reply>(path: string, everyMs: number | false, later = false) {
  const { now } = useFirstView();
  const timeZone = useTimeZone();
  const first = useFirstReply<Reply>(later ? null : path, () => urlOf(pinnedPath(path, now, timeZone)));
  return { ...viewOptions<Reply>(path, everyMs), ...first };
}

/** Rows or figures under a filter. Nothing outlives its filter, so a changed one shows as loading. */
export function useView<Path extends string>(
  path: ApiPath<"GET", Path>,
  everyMs: number | false,
  { later }: { later?: boolean } = {},
) {
  return useQuery(useViewOptions<ReplyOf<"GET", Path>>(path, everyMs, later));
}
