import { z } from "zod";
import { keyText } from "@/lib/common/secret-text";
import { dashboardLink, proxySettings, settings } from "@/lib/common/settings";
import { exchange, headerOf } from "@/lib/http/client";
import { parseJson } from "@/lib/providers/shared/http";
import type { Pair } from "./arguments";

const TIMEOUT_MS = 60_000;

export interface RemoteOptions {
  from?: string;
  token?: string;
}

export interface JobFilterOptions {
  source?: string[];
  metadata?: Pair[];
}

export type Query = [name: string, value: string | undefined][];

/** Trying again would not help. `code` is the API's, where the refusal is about what was asked for. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

const errorSchema = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

function refusalOf(origin: string, status: number, error?: { code: string; message: string }): Refusal {
  if (status === 401 || status === 403)
    return new Refusal(`${origin} refused the token (${status}). ${error?.message ?? ""}`);
  if (error?.message.startsWith("There is no such route"))
    return new Refusal(`The Landfall at ${origin} is too old for this command: upgrade it.`);
  if (error && !/^(This port only|A worker serves only)/.test(error.message))
    return new Refusal(error.message, error.code);
  return new Refusal(
    `${origin} answered ${status}: --from must be the dashboard's address, not the webhook port's or your app's.`,
  );
}

export function filterQuery({ source, metadata = [] }: JobFilterOptions): Query {
  const pairs = metadata.flatMap(
    ([key, value]): Query => [
      ["metadataKey", key],
      ["metadataValue", value],
    ],
  );
  return [["source", source?.join(",")], ...pairs];
}

export type Remote = ReturnType<typeof remoteOf>;

/** The API of the Landfall that a command reads. Any page's address will do for `--from`. */
export function remoteOf(options: RemoteOptions) {
  // A bad value must stop the command, and not be tried for ever.
  proxySettings();
  // These only say where this machine's Landfall is, and may be an app's that Landfall would refuse.
  if (options.from || process.env.LANDFALL_DASHBOARD_URL?.trim())
    for (const name of ["HOST", "PORT"]) delete process.env[name];
  const { origin } = new URL(options.from ?? dashboardLink(""));
  const token = options.token?.trim() || settings().apiToken;
  if (!token) throw new Error("Give --token, or set LANDFALL_API_TOKEN.");
  const issue = keyText.safeParse(token).error?.issues[0];
  if (issue) throw new Error(`--token ${issue.message}.`);

  /** `path` is under /api/v1. A failure that may pass is a plain Error, and any other is a Refusal. */
  async function get<Reply>(path: string, schema: z.ZodType<Reply>, query: Query = [], signal?: AbortSignal) {
    const url = new URL(`/api/v1${path}`, origin);
    for (const [name, value] of query) if (value) url.searchParams.append(name, value);
    const answer = await exchange(url, {
      headers: { authorization: `Bearer ${token}` },
      timeoutMs: TIMEOUT_MS,
      // A page that was refused for its size would hold up every later one.
      maxBytes: Number.POSITIVE_INFINITY,
      signal,
    });
    const { status, failure } = answer;
    const unreadable = (cause?: string) => new Error(`Cannot read ${origin}: ${cause?.replace(/\.$/, "")}.`);
    if (failure || status === null) throw unreadable(failure?.message);
    const json = parseJson(answer.body);
    if (status < 300) {
      const reply = schema.safeParse(json);
      if (reply.success) return reply.data;
      throw unreadable("its answer is not that of a Landfall dashboard");
    }
    const location = headerOf(answer, "location");
    if (status < 400 && location)
      throw new Refusal(
        `${origin} redirects to ${location.split("?")[0]}: --from must be the dashboard's own address.`,
      );
    const error = errorSchema.safeParse(json).data?.error;
    if (status >= 500 || status === 408 || status === 429)
      throw unreadable(`it answered ${status}${error ? `. ${error.message}` : ""}`);
    throw refusalOf(origin, status, error);
  }

  return { origin, get };
}
