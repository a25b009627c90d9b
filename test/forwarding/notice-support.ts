import { onTestFinished } from "vitest";
import { db } from "@/lib/db/client";
import { createDestination } from "@/lib/forwarding/destinations";
import { readFeed } from "@/lib/forwarding/feed";
import type { NewDestination } from "@/lib/forwarding/schemas";
import { FORWARD_TYPES, type ForwardType } from "@/lib/forwarding/words";
import { forwarding } from "@/lib/forwarding/work";
import { expectJobs } from "@/lib/polling/expect";
import { SimulatedApp } from "@/lib/simulators/app";
import type { Source } from "@/lib/sources/source";
import { until } from "../support/waiting";
import { doDue } from "../support/work";

/** By default it asks for every type. */
export async function addApp(settings: Partial<NewDestination> = {}) {
  const app = await SimulatedApp.start();
  onTestFinished(() => app.close());
  const created = await createDestination({
    name: "App",
    url: app.url,
    events: [...FORWARD_TYPES],
    ...settings,
  });
  app.secret = created.secret;
  const got = (type?: ForwardType) =>
    app.accepted
      .filter(({ json }) => !type || json.type === type)
      .map(({ id, json }) => ({ ...(json.data as any), id, type: json.type }));
  return Object.assign(app, { id: created.id, got });
}

/** Stands in for the passing of time, and sends whatever waits. */
export async function sendAll() {
  await db().forward.updateMany({ data: { dueAt: new Date(0) } });
  await doDue(forwarding);
}

export const label = (source: Source, jobId: string, metadata: Record<string, unknown>) =>
  expectJobs([{ source, jobId, metadata }]);

/** Other test files' transactions delay the feed. */
async function feedCatchesUp() {
  const [{ xid }] = await db().$queryRaw<[{ xid: string }]>`SELECT pg_current_xact_id()::text AS xid`;
  await until(async () => {
    const passed = await db().$queryRaw<unknown[]>`
      SELECT 1 WHERE pg_snapshot_xmin(pg_current_snapshot()) > ${xid}::text::xid8`;
    return passed.length > 0;
  });
}

export async function feedCursor() {
  await feedCatchesUp();
  return (await readFeed(undefined, 1)).nextCursor;
}

/** All that the feed has after the cursor, read two entries at a time. */
export async function feedAfter(cursor: string, types?: readonly ForwardType[]) {
  await feedCatchesUp();
  const entries = [];
  for (;;) {
    const { data, nextCursor } = await readFeed(cursor, 2, types);
    cursor = nextCursor;
    if (data.length === 0) return { entries, cursor };
    for (const { webhookId, body } of data) {
      const { type, data: job } = JSON.parse(body);
      entries.push({ ...job, id: webhookId, type });
    }
  }
}
