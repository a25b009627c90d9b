import { keepPreviousData, useQuery, useQueryClient } from "@tanstack/react-query";
import { useAction } from "./use-action";

const LIVE_INTERVAL_MS = 2_000;

export class ApiError extends Error {
  constructor(
    /** 0 when Landfall could not be reached. */
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export type Query = Record<string, string | number | boolean | readonly string[] | null | undefined>;

/** Repeats the name for each item of a list, and leaves out what is null or blank. */
export function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value ?? []].flat().map((one) => [name, String(one)]),
  );
  const search = new URLSearchParams(pairs.filter(([, value]) => value !== "")).toString();
  return search ? `${path}${path.includes("?") ? "&" : "?"}${search}` : path;
}

/** `path` is under /api/v1, unless it starts with /api/. */
export const apiUrl = (path: string) => (path.startsWith("/api/") ? path : `/api/v1${path}`);

/** Changing a password replaces the session, so a read that overlaps it may be refused for the old one. */
let sessionChangedAt = 0;

/** Resolves only with a 2xx. */
export async function apiFetch(path: string, init?: RequestInit): Promise<Response> {
  const sentAt = performance.now();
  const changesSession = path === "/api/auth/change-password";
  if (changesSession) sessionChangedAt = Number.POSITIVE_INFINITY;
  const response = await fetch(apiUrl(path), init).catch(() => null);
  if (changesSession) sessionChangedAt = performance.now();
  if (!response) throw new ApiError(0, "unreachable", "Landfall did not answer. Check that it is running.");
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  if (error?.code === "unauthorized" && sentAt >= sessionChangedAt && location.pathname !== "/sign-in") {
    location.assign(withQuery("/sign-in", { next: location.pathname + location.search }));
  }
  const message = error?.message ?? `The server answered ${response.status}.`;
  throw new ApiError(response.status, error?.code ?? "internal", message);
}

export async function api<Reply>(method: string, path: string, body?: unknown): Promise<Reply> {
  const json =
    body === undefined ? {} : { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await apiFetch(path, { method, ...json });
  return response.status === 204 ? (undefined as Reply) : response.json();
}

interface ReadOptions {
  /** Reads again while the tab is visible: every two seconds, or every so many milliseconds. */
  live?: boolean | number;
  /** Shows the last path's reply until this one's arrives. */
  keepPrevious?: boolean;
}

/** A null path reads nothing. */
export function useApi<Reply>(path: string | null, { live = false, keepPrevious }: ReadOptions = {}) {
  return useQuery<Reply, ApiError>({
    queryKey: ["api", path],
    queryFn: async ({ signal }) => (await apiFetch(path ?? "", { signal })).json(),
    enabled: path !== null,
    refetchInterval: live === true ? LIVE_INTERVAL_MS : live,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
}

/** Whatever is on screen is read again afterwards, since even a failed action may have changed something. */
export function useApiMutation<Reply = unknown, Body = void>(
  method: "POST" | "PUT" | "PATCH" | "DELETE",
  path: string,
  { onSuccess }: { onSuccess?: (reply: Reply) => void } = {},
) {
  const client = useQueryClient();
  return useAction<Reply, ApiError, Body>({
    mutationKey: [method, path],
    mutationFn: (body) => api<Reply>(method, path, body),
    onSuccess,
    // After a deletion, the page's own thing is gone and reading it again would only fail.
    onSettled: () =>
      client.invalidateQueries({
        queryKey: ["api"],
        predicate: ({ queryKey }) => method !== "DELETE" || queryKey[1] !== path,
      }),
  });
}
