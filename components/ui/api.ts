import { keepPreviousData, useQuery, useQueryClient } from "@tanstack/react-query";
import type { ApiPath, BodyOf, Method, QueryOf, ReplyOf } from "./api-types";
import { useFirstReply } from "./first-view";
import { useAction } from "./use-action";
import { useBrowserValue } from "./use-browser-value";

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

/** `withQuery` for an API route, with the names and values checked against the route's own. */
export function apiPath<Path extends string, const Given extends QueryOf<Path>>(
  path: ApiPath<Method, Path>,
  query: Given & Record<Exclude<keyof Given, keyof QueryOf<Path>>, never>,
) {
  return withQuery(path, query) as `${Path}?${string}`;
}

/** `path` is under /api/v1, unless it starts with /api/. */
export const urlOf = (path: string) => (path.startsWith("/api/") ? path : `/api/v1${path}`);

/** For a link or a media element. */
export const apiUrl = <Path extends string>(path: ApiPath<"GET", Path>) => urlOf(path);

/** Changing a password replaces the session, so a read that overlaps it may be refused for the old one. */
let sessionChangedAt = 0;

/** Each further refusal would start the navigation anew, so that on a slow link it might never end. */
let isLeaving = false;

export function leaveForSignIn(next: string | null): void {
  if (isLeaving || location.pathname === "/sign-in") return;
  isLeaving = true;
  // The Back button may bring this page back as it was.
  addEventListener("pagehide", () => (isLeaving = false), { once: true });
  location.assign(withQuery("/sign-in", { next }));
}

/** Resolves only with a 2xx. */
export async function apiFetch(path: string, init?: RequestInit): Promise<Response> {
  const sentAt = performance.now();
  const changesSession = path === "/api/auth/change-password";
  if (changesSession) sessionChangedAt = Number.POSITIVE_INFINITY;
  const response = await fetch(urlOf(path), init).catch(() => null);
  if (changesSession) sessionChangedAt = performance.now();
  if (!response) throw new ApiError(0, "unreachable", "Landfall did not answer. Check that it is running.");
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  if (error?.code === "unauthorized" && sentAt >= sessionChangedAt)
    leaveForSignIn(location.pathname + location.search);
  const message = error?.message ?? `The server answered ${response.status}.`;
  throw new ApiError(response.status, error?.code ?? "internal", message);
}

async function send<Reply>(method: Method, path: string, body: unknown): Promise<Reply> {
  const json =
    body === undefined ? {} : { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  return (await apiFetch(path, { method, ...json })).json();
}

export function api<Verb extends Method, Path extends string>(
  method: Verb,
  path: ApiPath<Verb, Path>,
  ...[body]: undefined extends BodyOf<Verb, Path> ? [BodyOf<Verb, Path>?] : [BodyOf<Verb, Path>]
): Promise<ReplyOf<Verb, Path>> {
  return send(method, path, body);
}

interface ReadOptions {
  /** Reads again while the tab is visible: every two seconds, or every so many milliseconds. */
  live?: boolean | number;
  /** Shows the last path's reply until this one's arrives. */
  keepPrevious?: boolean;
  /** The server does not wait for it before it sends the page. */
  later?: boolean;
}

export const readOptions = <Reply>(path: string | null) => ({
  queryKey: ["api", path],
  queryFn: async ({ signal }: { signal: AbortSignal }): Promise<Reply> =>
    (await apiFetch(path ?? "", { signal })).json(),
});

/**
 * Whether a read has yet to begin. Another read of its path may put a reply in the cache, at a different moment on
 * the server than in the browser, so a `later` one keeps away from the cache until the HTML has been taken over.
 */
const useIsPutOff = (later: boolean) => useBrowserValue(() => false, later);

/** A null path reads nothing. */
export function useApi<Path extends string>(
  wanted: ApiPath<"GET", Path> | null,
  { live = false, keepPrevious, later = false }: ReadOptions = {},
) {
  const path = useIsPutOff(later) ? null : wanted;
  return useQuery<ReplyOf<"GET", Path>, ApiError>({
    ...useFirstReply<ReplyOf<"GET", Path>>(later ? null : path, urlOf),
    ...readOptions<ReplyOf<"GET", Path>>(path),
    enabled: path !== null,
    refetchInterval: live === true ? LIVE_INTERVAL_MS : live,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
}

/** Whatever is on screen is read again afterwards, since even a failed action may have changed something. */
export function useApiMutation<Verb extends Exclude<Method, "GET">, Path extends string>(
  method: Verb,
  path: ApiPath<Verb, Path>,
  { onSuccess }: { onSuccess?: (reply: ReplyOf<Verb, Path>) => void } = {},
) {
  const client = useQueryClient();
  return useAction<ReplyOf<Verb, Path>, ApiError, BodyOf<Verb, Path>>({
    mutationKey: [method, path],
    mutationFn: (body) => send(method, path, body),
    onSuccess,
    // After a deletion, the page's own thing is gone and reading it again would only fail.
    onSettled: () =>
      client.invalidateQueries({
        queryKey: ["api"],
        predicate: ({ queryKey }) => method !== "DELETE" || queryKey[1] !== path,
      }),
  });
}
