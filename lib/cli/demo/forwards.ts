import { setTimeout as sleep } from "node:timers/promises";
import { createChannel } from "@/lib/alerts/channels";
import { db } from "@/lib/db/client";
import { createDestination } from "@/lib/forwarding/destinations";
import type { NewDestination } from "@/lib/forwarding/schemas";
import { FORWARD_TYPES } from "@/lib/forwarding/words";
import { SimulatedApp } from "@/lib/simulators/app";
import type { Stage } from "./stage";
import { between, chance, completedAt } from "./workload";

const DRAIN_LIMIT_MS = 30_000;

async function addDestination(app: SimulatedApp, fields: Omit<NewDestination, "url">): Promise<void> {
  app.secret = (await createDestination({ url: app.url, ...fields })).secret;
}

export function addMainDestination(stage: Stage): Promise<void> {
  return addDestination(stage.app, { name: "Studio app" });
}

/** The history's forwards are really sent, just now; this moves them back to the time of their events. */
export async function backdateForwards(): Promise<void> {
  const deadline = Date.now() + DRAIN_LIMIT_MS;
  while (Date.now() < deadline && (await db().forward.findFirst({ where: { state: "pending" } })))
    await sleep(100);
  await db().$executeRaw`
    WITH moved AS (
      UPDATE forwards SET queued_at = events.received_at, due_at = events.received_at
      FROM events
      WHERE (events.source_id, events.dedupe_key) = (forwards.source_id, forwards.event_key)
        AND forwards.state = 'delivered'
      RETURNING forwards.destination_id, forwards.id, forwards.queued_at
    )
    UPDATE forward_attempts SET at = moved.queued_at
    FROM moved
    WHERE (moved.destination_id, moved.id) = (forward_attempts.destination_id, forward_attempts.forward_id)`;
}

/** From now on the app takes every type of forward and stumbles at times, and a second destination is failing outright. */
export async function addForwardingTrouble(stage: Stage): Promise<void> {
  await db().destination.updateMany({ data: { events: [...FORWARD_TYPES] } });
  stage.app.answer = () => {
    // Nothing reads the app's record, which would otherwise grow for as long as the demo runs.
    stage.app.received.length = 0;
    return chance(0.06) ? { status: 502, body: "Bad gateway" } : { delayMs: between(10, 90) };
  };
  const refunds = await SimulatedApp.start();
  refunds.answer = { status: 503, body: "Down for maintenance" };
  await addDestination(refunds, {
    name: "Refund service",
    sources: ["openrouter"],
    outcomes: ["failed"],
  });
  const { openrouter } = stage.simulators;
  await openrouter.finish(openrouter.createJob(completedAt("google/veo-3.1", new Date())), "expired");
}

export async function addAlertChannel(): Promise<void> {
  const chat = await SimulatedApp.start();
  await createChannel({ name: "Team chat", url: chat.url, format: "slack" });
}
