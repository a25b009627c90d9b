import { afterAll, afterEach, beforeAll } from "vitest";
import { db } from "@/lib/db/client";
import { webhookListener } from "@/lib/ingest/webhook-listener";
import { backfillingDetails } from "@/lib/polling/backfill";
import { polling } from "@/lib/polling/poller";
import type { ProviderName } from "@/lib/providers/registry";
import { type Loopback, listenOnLoopback } from "@/lib/simulators/loopback";
import { Simulator } from "@/lib/simulators/simulator";
import { createSource } from "@/lib/sources/create";
import type { Source } from "@/lib/sources/source";
import { useDatabase } from "@/test/support/database";
import { doDue } from "@/test/support/work";

/** Gives a test file a database and a webhook door, and returns a maker of sources, each with its simulator. */
export function useSimulatedSources() {
  useDatabase({ LANDFALL_LOG_LEVEL: "error" });
  const simulators: Simulator[] = [];
  let door: Loopback;
  let made = 0;
  beforeAll(async () => {
    door = await listenOnLoopback(webhookListener);
  });
  afterEach(async () => {
    await db().poll.deleteMany();
    await Promise.all(simulators.splice(0).map((simulator) => simulator.close()));
  });
  afterAll(() => door.close());

  return async function simulatedSource(provider: ProviderName = "sume", fields = {}) {
    const slug = `${provider}-${++made}`;
    const sim = await Simulator.start(provider, { webhookUrl: `${door.url}/api/webhooks/${slug}` });
    simulators.push(sim);
    return { sim, source: await createSource({ slug, ...sim.sourceInput(), ...fields }) };
  };
}

export async function pollWhatIsDue() {
  await doDue(backfillingDetails);
  await doDue(polling);
}

/** Stands in for the passing of time: the source's deadlines, waits and pauses are all over. */
export async function makeDue({ id }: Source) {
  await db().$executeRaw`
    UPDATE polls SET due_at = now() - interval '1 s', overdue_at = overdue_at - interval '8 days'
    WHERE source_id = ${id} AND due_at IS NOT NULL`;
  await db()
    .$executeRaw`UPDATE api_budgets SET spent_until = now(), paused_until = NULL WHERE source_id = ${id}`;
}

export async function pollLater(source: Source, times = 1) {
  for (let round = 0; round < times; round++) {
    await makeDue(source);
    await pollWhatIsDue();
  }
}

export const jobOf = (source: Source, jobId: string) =>
  db().job.findUniqueOrThrow({ where: { sourceId_jobId: { sourceId: source.id, jobId } } });

export const outcomeChanges = (source: Source) =>
  db().outcomeChange.count({ where: { sourceId: source.id } });
