import { expect, test } from "vitest";
import { db, Prisma } from "@/lib/db/client";
import { wakeSenders } from "@/lib/forwarding/wake";
import { receive } from "@/lib/ingest/receive";
import { pollNow } from "@/lib/polling/poll-now";
import { Simulator } from "@/lib/simulators/simulator";
import { createSource } from "@/lib/sources/create";
import { updateSource } from "@/lib/sources/update";
import { pollLater } from "../polling/support";
import { until } from "../support/waiting";
import { afterAttempts, atRest, useForwarding } from "./support";

const { addApp } = useForwarding();

test.each([
  ["in-time", [false]],
  ["after-the-wait", [true, false]],
  ["with-a-later-key", [true, false]],
])("a receipt fetched %s reaches the job and the app by itself", async (slug, overflows) => {
  const app = await addApp();
  const sim = await Simulator.start("sume");
  const source = await createSource({
    slug,
    ...sim.sourceInput(),
    ...(slug === "with-a-later-key" && { apiKey: null }),
  });
  const run = sim.createJob({ kind: "run", ending: "completed", overflow: true });
  const { headers, body } = sim.webhook(run);
  await receive(slug, headers, body);

  const waiting = { jobId: run.id, notBefore: { not: null } };
  if (slug !== "with-a-later-key") await until(() => db().forward.count({ where: waiting }));
  if (slug === "after-the-wait") {
    sim.fail(404);
    await pollLater(source, 25);
    await db().forward.updateMany({ where: waiting, data: { notBefore: new Date(0), dueAt: new Date(0) } });
    wakeSenders();
  }
  if (overflows[0]) await afterAttempts(app.id, run.id, 1);

  sim.mend();
  await updateSource(slug, { apiKey: sim.apiKey });
  await pollLater(source, 2);
  await afterAttempts(app.id, run.id, overflows.length);
  await atRest(app.id);
  await sim.close();

  expect(app.accepted.map(({ json }) => json.data.overflow)).toEqual(overflows);
  expect(new Set(app.accepted.map(({ id }) => id)).size).toBe(1);
  expect(app.accepted.at(-1)!.json.data).toMatchObject({
    outputs: [{ url: sim.mediaUrl(run) }],
    raw: { data: { id: run.id } },
  });
});

test("a destination that takes updates gets a late receipt as one, and not as a resend", async () => {
  const app = await addApp({ events: ["job.completed", "job.updated"] });
  const sim = await Simulator.start("sume");
  await createSource({ slug: "as-an-update", ...sim.sourceInput(), apiKey: null });
  const run = sim.createJob({ kind: "run", ending: "completed", overflow: true });
  const { headers, body } = sim.webhook(run);
  await receive("as-an-update", headers, body);
  await afterAttempts(app.id, run.id, 1);
  await pollLater(await updateSource("as-an-update", { apiKey: sim.apiKey }));
  await sim.close();

  await db().forward.updateMany({ where: { isOpen: true }, data: { dueAt: new Date(0) } });
  expect((await until(() => app.accepted[1])).json).toMatchObject({
    type: "job.updated",
    data: { overflow: false, outputs: [{ url: sim.mediaUrl(run) }], raw: { data: { id: run.id } } },
  });
  expect(await db().forward.count({ where: { destinationId: app.id, resends: 1 } })).toBe(0);
});

test.each([
  ["queueing-the-resend", Prisma.sql`forwards`, Prisma.sql`resends = 0`],
  ["storing-the-receipt", Prisma.sql`jobs`, Prisma.sql`overflow`],
])(
  "a poll that is cut off while %s loses neither, and the next one does both",
  async (slug, table, unchanged) => {
    const app = await addApp();
    const sim = await Simulator.start("sume");
    const source = await createSource({ slug, ...sim.sourceInput(), apiKey: null });
    const run = sim.createJob({ kind: "run", ending: "completed", overflow: true });
    const { headers, body } = sim.webhook(run);
    await receive(slug, headers, body);
    await afterAttempts(app.id, run.id, 1);
    const keyed = await updateSource(slug, { apiKey: sim.apiKey });

    await db().$executeRaw`ALTER TABLE ${table} ADD CONSTRAINT cut_off CHECK (${unchanged}) NOT VALID`;
    await expect(pollNow({ source: keyed, jobId: run.id })).rejects.toThrow(/cut_off/);
    await db().$executeRaw`ALTER TABLE ${table} DROP CONSTRAINT cut_off`;
    const ofJob = { where: { sourceId: source.id, jobId: run.id } };
    expect(await db().job.findFirst(ofJob)).toMatchObject({ overflow: true });
    expect(await db().forward.findFirst(ofJob)).toMatchObject({ resends: 0 });

    await pollLater(source);
    await afterAttempts(app.id, run.id, 2);
    await atRest(app.id);
    await sim.close();
    expect(app.accepted.map(({ json }) => json.data.overflow)).toEqual([true, false]);
  },
);
