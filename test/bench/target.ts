import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { query } from "../support/postgres";
import { until } from "../support/waiting";
import { type LoadResult, median, runLoad, wireBytes } from "./load";
import type { Webhook } from "./traffic";

/** Something that receives webhooks, and the traffic to send it. */
export interface Target {
  url: string;
  webhook(): Webhook;
  /** Where every answered request must be found afterwards. Absent for a receiver that stores nothing. */
  databaseUrl?: string;
  status?: number;
  connections?: number;
  /** Resolves once the work that a round has queued is done. */
  settle?(): Promise<unknown>;
}

type Rate = Omit<LoadResult, "statuses">;

/** Next is still speeding up after ten thousand requests. */
const WARM_UP = { requests: 20_000, seconds: 15 };
const ROUNDS = 3;
const ROUND_SECONDS = 3;
const MOST_REQUESTS = 60_000;
const MOST_BYTES = 200 * 2 ** 20;

async function checkStored(databaseUrl: string, jobIds: string[], since: Date): Promise<void> {
  const [{ stored }] = await query(
    databaseUrl,
    `SELECT count(*)::int AS stored FROM deliveries
     WHERE source_id = ANY (ARRAY(SELECT id FROM sources)) AND job_id = ANY ($1) AND received_at >= $2`,
    [[...new Set(jobIds)], since],
  );
  if (stored !== jobIds.length)
    throw new Error(`${jobIds.length} requests were answered, but ${stored} are stored.`);
}

/** One burst of load. It fails unless every request got the expected answer and is in the database. */
export async function loadRound(
  target: Target,
  count: number,
  options: Parameters<typeof runLoad>[2] = {},
): Promise<Rate> {
  const jobIds: string[] = [];
  const requests: Buffer[] = [];
  for (let bytes = 0; requests.length < Math.min(count, MOST_REQUESTS) && bytes < MOST_BYTES; ) {
    const webhook = target.webhook();
    jobIds.push(webhook.jobId);
    requests.push(wireBytes(target.url, webhook));
    bytes += webhook.body.length;
  }
  const since = new Date();
  const { statuses, ...rate } = await runLoad(target.url, requests, {
    connections: target.connections,
    seconds: ROUND_SECONDS,
    ...options,
  });
  const unexpected = statuses.find((status) => status !== 0 && status !== (target.status ?? 200));
  if (unexpected) throw new Error(`${target.url} answered ${unexpected}.`);
  if (target.databaseUrl)
    await checkStored(
      target.databaseUrl,
      jobIds.filter((_, index) => statuses[index]),
      since,
    );
  await target.settle?.();
  return rate;
}

/** What a round leaves behind (commands, index merges, vacuum) must not be charged to the next target. */
export async function untilQuiet({ databaseUrl }: Pick<Target, "databaseUrl">): Promise<void> {
  if (databaseUrl)
    await query(
      databaseUrl,
      "SELECT gin_clean_pending_list('jobs_search_idx'), gin_clean_pending_list('jobs_metadata_idx')",
    );
  const busyMs = () => cpus().reduce((total, { times }) => total + times.user + times.sys, 0);
  await until(async () => {
    const before = busyMs();
    await sleep(250);
    return busyMs() - before < 50;
  }, 120_000);
}

/** Warms each target up, then takes them in turn, so that a slow spell on the machine falls on all alike. */
export async function compare<Name extends string>(
  targets: Record<Name, Target>,
): Promise<Record<Name, Rate>> {
  const runs = [];
  for (const [name, target] of Object.entries<Target>(targets)) {
    const { perSecond } = await loadRound(target, WARM_UP.requests, { seconds: WARM_UP.seconds });
    await untilQuiet(target);
    runs.push({ name, target, count: perSecond * ROUND_SECONDS * 1.5, rates: [] as Rate[] });
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const { target, count, rates } of runs) {
      rates.push(await loadRound(target, count));
      await untilQuiet(target);
    }
  }
  const medians = runs.map(({ name, rates }) => {
    const of = (figure: keyof Rate) => median(rates.map((rate) => rate[figure]));
    return [name, { perSecond: of("perSecond"), medianMs: of("medianMs"), p99Ms: of("p99Ms") }];
  });
  return Object.fromEntries(medians);
}
