import { setTimeout as sleep } from "node:timers/promises";
import { Gauge, Registry } from "prom-client";
import { errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import { metricsRegistry } from "@/lib/common/metrics";
import { singleFlight } from "@/lib/common/single-flight";
import { keptTotals } from "@/lib/files/status";
import { readCounters } from "@/lib/health/counters";
import { queues } from "@/lib/ingest/queues";
import { forwardQueues, sourceStates } from "./gauges";
import { addLastDay, addModelCounters, readLastDay } from "./model-metrics";

/** Well within Prometheus's own ten seconds, so that a database that hangs shows as down. */
const DATABASE_LIMIT_MS = 4_000;

type Sample = [labels: Record<string, string | number>, value: number];

function sharedRead<Result>(what: string, read: () => Promise<Result>) {
  return singleFlight(() =>
    read().catch(
      (error) => void log().error({ cause: errorMessage(error) }, `metrics could not read ${what}`),
    ),
  );
}

const readDatabase = sharedRead("the database", () =>
  Promise.all([forwardQueues(), sourceStates(), keptTotals(), readCounters()]),
);
/** Apart from the rest, since it alone reads jobs: after a day of millions, it must not take the others with it. */
const readSpend = sharedRead("the last day's spend", readLastDay);

/** The text for Prometheus. Gauges are made afresh, so that a deleted destination leaves no series behind. */
export async function scrape(): Promise<string> {
  const registry = new Registry();
  function gauge(name: string, help: string, samples: Sample[]): void {
    if (!samples[0]) return;
    const metric = new Gauge({ name, help, labelNames: Object.keys(samples[0][0]), registers: [registry] });
    for (const [labels, value] of samples) metric.set(labels, value);
  }

  const deadline = sleep(DATABASE_LIMIT_MS, undefined, { ref: false });
  const read = await Promise.race([readDatabase(), deadline]);
  const lastDay = read && (await Promise.race([readSpend(), deadline]));
  const [forwards, sources, kept, models] = read ?? [[], []];
  const waits = forwards.map(({ state, oldestSeconds }) => (state === "dead" ? 0 : (oldestSeconds ?? 0)));

  gauge("landfall_database_up", "Whether this scrape could read the database.", [[{}, read ? 1 : 0]]);
  gauge("process_resident_memory_bytes", "Resident memory of this instance.", [
    [{}, process.memoryUsage.rss()],
  ]);
  gauge(
    "landfall_ingest_queue_depth",
    "Deliveries on this instance that wait for their commit.",
    Object.entries(queues).map(([queue, { depth }]) => [{ queue }, depth]),
  );
  gauge(
    "landfall_forward_queue_depth",
    "Forwards that have not been delivered.",
    forwards.map(({ destinationId, destination, state, count }) => [
      { destination_id: destinationId, destination, state },
      count,
    ]),
  );
  gauge(
    "landfall_oldest_waiting_forward_seconds",
    "How long the oldest pending or retrying forward has waited.",
    read ? [[{}, Math.max(0, ...waits)]] : [],
  );
  gauge(
    "landfall_last_accepted_timestamp_seconds",
    "When a source last accepted a delivery, tests aside. Absent if it never has.",
    sources.flatMap(({ source, lastAcceptedAt }): Sample[] =>
      lastAcceptedAt ? [[{ source }, lastAcceptedAt]] : [],
    ),
  );
  gauge(
    "landfall_overdue_jobs",
    "Unfinished jobs past their source's deadline.",
    sources.map(({ source, overdue }) => [{ source }, overdue]),
  );
  gauge(
    "landfall_given_up_jobs",
    "Unfinished jobs that are no longer polled.",
    sources.map(({ source, givenUp }) => [{ source }, givenUp]),
  );
  gauge(
    "landfall_waiting_files",
    "Files that have yet to be copied.",
    sources.map(({ source, waitingFiles }) => [{ source }, waitingFiles]),
  );
  gauge("landfall_kept_file_bytes", "The size of all kept files.", kept ? [[{}, kept.bytes]] : []);
  if (models) addModelCounters(registry, models);
  if (models && lastDay) addLastDay(registry, lastDay, models);

  return `${await metricsRegistry.metrics()}\n${await registry.metrics()}`;
}
