import { useQuery } from "@tanstack/react-query";
import { type ApiError, apiFetch } from "./api";
import type { ApiPath } from "./api-types";

/** A stored body, which never changes and may be large: it is read once, and dropped soon after use. */
export function useBytes<Path extends string>(path: ApiPath<"GET", Path>) {
  return useQuery<{ bytes: Uint8Array; text: string }, ApiError>({
    queryKey: ["bytes", path],
    async queryFn({ signal }) {
      const bytes = new Uint8Array(await (await apiFetch(path, { signal })).arrayBuffer());
      return { bytes, text: new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes) };
    },
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 5_000,
  });
}
