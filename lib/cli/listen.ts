import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage } from "@/lib/common/errors";
import { type Feed, feedEvents, feedSchema } from "@/lib/forwarding/schemas";
import { tell } from "@/lib/runtime/progress";
import { type ListenState, loadState, saveState, stateFileOf } from "./listen-state";
import {
  type AppOptions,
  failureReport,
  type LocalApp,
  localApp,
  type Message,
  resultLine,
} from "./local-app";
import {
  filterQuery,
  type JobFilterOptions,
  type Query,
  Refusal,
  type Remote,
  type RemoteOptions,
  remoteOf,
} from "./remote";
import { watchSkipKey } from "./skip-key";
import { stopRequest } from "./stop-request";
import { printable } from "./terminal-text";

const IDLE_POLL_MS = 500;
const RETRY_MS = { first: 250, longest: 5000 };

interface ListenOptions extends RemoteOptions, AppOptions, JobFilterOptions {
  events?: string[];
  since?: Date;
  skipFailed?: boolean;
}

/** Ends early on the signal. */
const pause = (ms: number, signal: AbortSignal) => sleep(ms, undefined, { signal }).catch(() => {});

const retryMs = (failures: number) => Math.min(RETRY_MS.first * 2 ** failures, RETRY_MS.longest);

function filtersOf({ events, source, metadata = [] }: ListenOptions): string {
  const pairs = metadata.map(([key, value]) => `--metadata ${key}=${value}`);
  return [events && `--events ${events}`, source && `--source ${source}`, ...pairs].filter(Boolean).join(" ");
}

/** Reads a page, and goes on trying while the remote cannot be reached. */
async function readFeed(remote: Remote, query: Query, stop: AbortSignal): Promise<Feed> {
  let lastProblem: string | undefined;
  for (let failures = 0; ; failures++) {
    stop.throwIfAborted();
    try {
      return await remote.get("/outcomes", feedSchema, query, stop);
    } catch (error) {
      if (error instanceof Refusal && error.message.startsWith("cursor:"))
        throw new Refusal(`${remote.origin} refused the cursor: delete the cursor file, or give --since.`);
      if (error instanceof Refusal || stop.aborted) throw error;
      const problem = printable(errorMessage(error));
      if (problem !== lastProblem) tell(`${problem} Trying again until it works.`);
      lastProblem = problem;
    }
    await pause(retryMs(failures), stop);
  }
}

/** Posts the message until the app takes it, or it is skipped. A post that is under way outlasts a request to stop. */
async function deliver(app: LocalApp, message: Message, { skipFailed }: ListenOptions, stop: AbortSignal) {
  const skip = new AbortController();
  let stopWatching: (() => void) | undefined;
  let lastProblem: string | undefined;
  try {
    for (let failures = 0; ; failures++) {
      stop.throwIfAborted();
      const answer = await app.send(message, skip.signal);
      if (!answer.error) return console.log(resultLine(message, answer));
      if (answer.error !== lastProblem && !skip.signal.aborted) tell(failureReport(message, answer));
      lastProblem = answer.error;
      // An app that is only restarting would otherwise lose the whole backlog.
      if (skipFailed && answer.connected) skip.abort();
      else if (failures === 0) {
        stopWatching = watchSkipKey(() => skip.abort());
        const way = stopWatching
          ? " Press S to skip it."
          : answer.connected
            ? " --skip-failed would skip it."
            : "";
        tell(`Trying again until it works.${way}`);
      }
      await pause(retryMs(failures), AbortSignal.any([stop, skip.signal]));
      if (skip.signal.aborted) return console.log(`${resultLine(message, answer)} skipped`);
    }
  } finally {
    stopWatching?.();
  }
}

/** What this run's options do to the saved place, where that may leave events out or repeat them. */
function changeOfPlace(saved: ListenState, filters: string, since?: Date): string | undefined {
  if (!saved.cursor && !saved.readUntil) return undefined;
  if (!since) {
    if (saved.filters === filters) return undefined;
    return `The last run had ${saved.filters || "no filter"}. This run continues from there, so events that the last run filtered out are not sent. To send them, add --since.`;
  }
  if (saved.readUntil && new Date(saved.readUntil) >= since)
    return "--since replaces the saved position. Your app may get events again, under the same webhook-id.";
  const gap = saved.readUntil
    ? `between ${saved.readUntil} and that time`
    : "before that time and were not yet sent";
  return `--since replaces the saved position. Events that came ${gap} are skipped.`;
}

export async function listen(options: ListenOptions): Promise<void> {
  const remote = remoteOf(options);
  const { events, since } = options;
  const badEvents = feedEvents.optional().safeParse(events).error?.issues[0];
  if (badEvents) throw new Error(`--events ${badEvents.message}.`);
  if (since && since > new Date())
    throw new Error(`--since ${since.toISOString()} is in the future. A time with no offset is read as UTC.`);
  const file = stateFileOf(remote.origin, options);
  let state = loadState(file);
  const app = localApp(options, () => state.secret);
  const filters = filtersOf(options);

  const stop = stopRequest();
  const advance = (change: Partial<ListenState>) => {
    state = { ...state, ...change };
    saveState(file, state);
  };
  const read = async (...place: Query) => {
    const askedAt = new Date().toISOString();
    const query: Query = [["events", events?.join(",")], ...filterQuery(options), ...place];
    const page = await readFeed(remote, query, stop);
    if ((filters || since) && page.caughtUp === undefined)
      throw new Error(`The Landfall at ${remote.origin} is too old for filters and --since: upgrade it.`);
    return { ...page, askedAt, caughtUp: page.caughtUp ?? page.data.length === 0 };
  };
  const nextPage = () => read(state.cursor ? ["cursor", state.cursor] : ["since", state.readUntil]);

  try {
    // A page from now holds no backlog, so a server that would ignore the filters is found out before it sends one.
    if (filters || since) await read(["limit", "1"]);
    const change = changeOfPlace(state, filters, since);
    // The file keeps the old place until the new one has been read.
    if (since) state = { ...state, cursor: null, taken: [], readUntil: since.toISOString() };
    let page = await nextPage();
    const isEmptyStart = state.cursor === null && page.data.length === 0;
    advance({ filters, ...(isEmptyStart && { cursor: page.nextCursor }) });

    app.tellSecret();
    tell(`Forwarding from ${remote.origin} to ${options.forwardTo}, saving its position in ${file}`);
    if (filters) tell(printable(`Filters: ${filters}`));
    if (since) tell(`Starting at ${since.toISOString()}.`);
    if (change) tell(printable(change));

    for (; ; page = await nextPage()) {
      for (const message of page.data.filter(({ webhookId }) => !state.taken.includes(webhookId))) {
        await deliver(app, message, options, stop);
        advance({ taken: [...state.taken, message.webhookId] });
      }
      if (page.nextCursor !== state.cursor)
        advance({ cursor: page.nextCursor, taken: [], ...(page.caughtUp && { readUntil: page.askedAt }) });
      if (page.caughtUp && page.data.length === 0) await pause(IDLE_POLL_MS, stop);
    }
  } catch (error) {
    if (!stop.aborted) throw error;
  }
}
