import { queryOptions, useQuery } from "@tanstack/react-query";
import { type ApiError, apiFetch } from "./api";
import type { ApiPath, ReplyOf } from "./api-types";
import { pinRange } from "./time-range";

/** A `range` in the path is turned into a start at each reading, so it slides while the path stays the same. */
export async function readView<Reply>(path: string, signal?: AbortSignal): Promise<Reply> {
  const [route, search] = path.split("?");
  const query = new URLSearchParams(search);
  const pinned = pinRange({ range: query.get("range") });
  query.delete("range");
  if ("from" in pinned) query.set("from", String(pinned.from));
  return (await apiFetch(query.size > 0 ? `${route}?${query}` : `${route}`, { signal })).json();
}

export const viewOptions = <Reply>(path: string, everyMs: number | false) =>
  queryOptions<Reply, ApiError>({
    queryKey: ["api", path],
    queryFn: ({ signal }) => readView(path, signal),
    refetchInterval: everyMs,
    gcTime: 0,
  });

/** Rows or figures under a filter. Nothing outlives its filter, so a changed one shows as loading. */
export function useView<Path extends string>(path: ApiPath<"GET", Path>, everyMs: number | false) {
  return useQuery(viewOptions<ReplyOf<"GET", Path>>(path, everyMs));
}
