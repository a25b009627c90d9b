import { afterAll, afterEach, beforeAll } from "vitest";
import { db } from "@/lib/db/client";
import { createDestination } from "@/lib/forwarding/destinations";
import { endingReceiptWaits } from "@/lib/forwarding/receipt-wait";
import { wakeSenders } from "@/lib/forwarding/wake";
import { forwarding } from "@/lib/forwarding/work";
import { SimulatedApp } from "@/lib/simulators/app";
import { startEngine } from "@/lib/work/engine";
import { deliver, SECRETS, sumeJob } from "../ingest/support";
import { useDatabase } from "../support/database";
import { until } from "../support/waiting";

/** A database with forwarding, and no other background work, running in this process. */
export function useForwarding(env = {}) {
  const database = useDatabase({ ...SECRETS, ...env });
  const apps: SimulatedApp[] = [];
  let stop: () => Promise<void>;

  beforeAll(async () => {
    stop = await startEngine([forwarding, endingReceiptWaits]);
  });
  afterEach(async () => {
    await db().destination.updateMany({ data: { deletedAt: new Date() } });
    await Promise.all(apps.splice(0).map((app) => app.close()));
  });
  afterAll(() => stop());

  async function addApp(settings = {}, urlOf = (url: string) => url) {
    const app = await SimulatedApp.start();
    apps.push(app);
    const { id, secret } = await createDestination({ name: "App", url: urlOf(app.url), ...settings });
    return Object.assign(app, { id, secret: secret as string | null });
  }
  return { database, addApp };
}

export const finishJobs = (prefix: string, count: number) =>
  Promise.all(Array.from({ length: count }, (_, index) => deliver("sume", sumeJob(`${prefix}-${index}`))));

export const forwardsIn = (destinationId: number, state: string) =>
  db().forward.count({ where: { destinationId, state } });

/** Resolves with the job's forward once this many attempts have been recorded. */
export const afterAttempts = (destinationId: number, jobId: string, attempts: number) =>
  until(() =>
    db().forward.findFirst({ where: { destinationId, jobId, attempts }, include: { attemptLog: true } }),
  );

/** Stands in for the passing of time. */
export async function makeDue(destinationId: number, data = {}) {
  await db().forward.updateMany({
    where: { destinationId, state: "retrying" },
    data: { dueAt: new Date(0), ...data },
  });
  wakeSenders();
}

/** Resolves once the destination's sender has found nothing more to do. */
export const atRest = (id: number) =>
  until(async () => {
    const active = await db().$queryRaw<unknown[]>`
      SELECT 1 FROM landfall_work.job WHERE singleton_key = ${`forwards:${id}`} AND state = 'active'`;
    return active.length === 0;
  });
