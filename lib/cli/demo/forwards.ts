import { db } from "@/lib/db/client";
import { createDestination } from "@/lib/forwarding/destinations";
import type { NewDestination } from "@/lib/forwarding/schemas";
import { wakeSenders } from "@/lib/forwarding/wake";
import { SimulatedApp } from "@/lib/simulators/app";
import { waitUntil } from "./wait";

/** The studio's app refuses one request in this many, so that some forwards need a retry. */
const REQUESTS_PER_STUMBLE = 25;

async function addDestination(fields: Omit<NewDestination, "url">): Promise<void> {
  const app = await SimulatedApp.start();
  let requests = 0;
  app.answer = () => {
    // Nothing reads the app's record, which would otherwise grow for as long as the demo runs.
    app.received.length = 0;
    return ++requests % REQUESTS_PER_STUMBLE === 0 ? { status: 502, body: "Bad gateway" } : {};
  };
  app.secret = (await createDestination({ url: app.url, ...fields })).secret;
}

export async function addDestinations(): Promise<void> {
  await addDestination({ name: "Studio app" });
  await addDestination({ name: "Refund service", outcomes: ["failed"] });
}

/** The history's forwards are really sent, just now; this moves them back to the time of their events. */
export async function backdateForwards(): Promise<void> {
  await waitUntil(async () => {
    await db().$executeRaw`
      UPDATE forwards SET due_at = now() WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM forwards WHERE state = 'retrying' AND due_at > now() FOR UPDATE SKIP LOCKED))`;
    wakeSenders();
    return (await db().forward.count({ where: { state: { not: "delivered" } } })) === 0;
  });
  await db().$executeRaw`
    WITH moved AS (
      UPDATE forwards SET queued_at = coalesce(recovered_at, events.received_at), due_at = events.received_at
      FROM events LEFT JOIN deliveries ON deliveries.id = delivery_id
      WHERE (events.source_id, events.dedupe_key) = (forwards.source_id, forwards.event_key)
        AND forwards.state = 'delivered'
      RETURNING forwards.destination_id, forwards.id, forwards.queued_at
    )
    UPDATE forward_attempts SET at = moved.queued_at + interval '40 ms' + (number - 1) * interval '5 s'
    FROM moved
    WHERE (moved.destination_id, moved.id) = (forward_attempts.destination_id, forward_attempts.forward_id)`;
}
