import { createHash } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage } from "@/lib/common/errors";
import { keyText } from "@/lib/common/secret-text";
import { dashboardLink, proxySettings, settings } from "@/lib/common/settings";
import { type Feed, feedEvents, feedSchema } from "@/lib/forwarding/schemas";
import { signedHeaders } from "@/lib/forwarding/sign";
import { exchange } from "@/lib/http/client";
import { standardWebhooks } from "@/lib/providers/signing/standard-webhooks";
import { tell } from "@/lib/runtime/progress";
import { loadState, saveState } from "./listen-state";
import { postJson } from "./post";
import { stopRequest } from "./stop-request";

const IDLE_POLL_MS = 500;
const RETRY_MS = { first: 250, longest: 5000 };
const FEED_TIMEOUT_MS = 60_000;

type ListenOptions = {
  forwardTo: string;
  from?: string;
  token?: string;
  secret?: string;
  cursorFile?: string;
  events?: string;
};

/** Trying again would not help. */
class Refusal extends Error {}

const pause = (ms: number, signal: AbortSignal) => sleep(ms, undefined, { signal });

async function persist<Result>(
  what: string,
  signal: AbortSignal,
  attempt: () => Promise<Result>,
): Promise<Result> {
  let lastProblem: string | undefined;
  for (let delay = RETRY_MS.first; ; delay = Math.min(delay * 2, RETRY_MS.longest)) {
    signal.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof Refusal || signal.aborted) throw error;
      const problem = errorMessage(error);
      if (problem !== lastProblem) tell(`${what}: ${problem}. Trying again until it works.`);
      lastProblem = problem;
    }
    await pause(delay, signal);
  }
}

async function readFeed(
  origin: string,
  token: string,
  query: { cursor: string | null; events?: string },
  signal: AbortSignal,
): Promise<Feed> {
  const url = new URL("/api/v1/outcomes", origin);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  const { status, body, failure } = await exchange(url, {
    headers: { authorization: `Bearer ${token}` },
    timeoutMs: FEED_TIMEOUT_MS,
    // A page that was refused for its size would hold up every later event.
    maxBytes: Number.POSITIVE_INFINITY,
    signal,
  });
  if (failure || status === null) throw new Error(failure?.message);
  if (status < 300) return feedSchema.parse(JSON.parse(body.toString()));
  if (status >= 500 || status === 408 || status === 429) throw new Error(`it answered ${status}`);
  if (status === 401 || status === 403) throw new Refusal(`${origin} refused the token (${status}).`);
  if (status === 400)
    throw new Refusal(`${origin} refused the cursor: delete the cursor file to start from now.`);
  throw new Refusal(
    `${origin} answered ${status}: --from must be the dashboard's address, not the webhook port's.`,
  );
}

async function forward(url: string, { webhookId, body: text }: Feed["data"][number], secret: string) {
  const body = Buffer.from(text);
  const response = await postJson(url, signedHeaders({ webhookId, body, secrets: [secret] }), body);
  if (!response.ok) throw new Error(`it answered ${response.status}`);
  const { type, data } = JSON.parse(text);
  console.log(`${response.status} ${type} ${data.source}/${data.jobId} ${webhookId}`);
}

export async function listen(options: ListenOptions): Promise<void> {
  // A bad value must stop the command, and not be tried for ever.
  proxySettings();
  const { origin } = new URL(options.from ?? dashboardLink(""));
  const token = options.token?.trim() || settings().apiToken;
  if (!token) throw new Error("Give --token, or set LANDFALL_API_TOKEN.");
  const issue = keyText.safeParse(token).error?.issues[0];
  if (issue) throw new Error(`--token ${issue.message}.`);
  const { events } = options;
  const badEvents = feedEvents.optional().safeParse(events).error?.issues[0];
  if (badEvents) throw new Error(`--events ${badEvents.message}.`);
  const pair = createHash("sha256").update(`${origin} ${options.forwardTo}`).digest("hex").slice(0, 16);
  const file = options.cursorFile ?? join(settings().dataDir, "listen", `${pair}.json`);
  let state = loadState(file);
  const secret = options.secret?.trim() ?? state.secret;
  const problem = standardWebhooks.checkSecret(secret);
  if (problem) throw new Error(`--secret: ${problem}`);

  const signal = stopRequest();
  const advance = (change: Partial<typeof state>) => {
    state = { ...state, ...change };
    saveState(file, state);
  };
  const nextPage = () =>
    persist(`Cannot read ${origin}`, signal, () =>
      readFeed(origin, token, { cursor: state.cursor, events }, signal),
    );

  try {
    let page = await nextPage();
    if (state.cursor === null && page.data.length === 0) advance({ cursor: page.nextCursor });
    if (!options.secret) tell(`Your app verifies with: ${secret}`);
    tell(`Forwarding from ${origin} to ${options.forwardTo}, keeping the place in ${file}`);
    for (; ; page = await nextPage()) {
      for (const entry of page.data.filter(({ webhookId }) => !state.taken.includes(webhookId))) {
        await persist("Your app has not taken an event", signal, () =>
          forward(options.forwardTo, entry, secret),
        );
        advance({ taken: [...state.taken, entry.webhookId] });
      }
      if (page.nextCursor !== state.cursor) advance({ cursor: page.nextCursor, taken: [] });
      if (page.data.length === 0) await pause(IDLE_POLL_MS, signal);
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}
