import { afterEach, beforeEach, expect, test } from "vitest";
import { createChannel, listChannels, testChannel } from "@/lib/alerts/channels";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/alerts/finding";
import { listAlerts } from "@/lib/alerts/list";
import { sendingAlerts } from "@/lib/alerts/outbox";
import { reviewAlerts } from "@/lib/alerts/review";
import { db } from "@/lib/db/client";
import { createDestination, updateDestination } from "@/lib/forwarding/destinations";
import { newDeliveryId } from "@/lib/ingest/delivery-id";
import { receive } from "@/lib/ingest/receive";
import { concerns } from "@/lib/overview/attention";
import { SimulatedApp } from "@/lib/simulators/app";
import { requireSource } from "@/lib/sources/cache";
import { addSecret } from "@/lib/sources/update";
import { completed, recoverAll, send, sumeSource } from "../deliveries/support";
import { deliver, SECRETS, sumeJob } from "../ingest/support";
import { useDatabase } from "../support/database";
import { doDue } from "../support/work";

useDatabase({ ...SECRETS, LANDFALL_DASHBOARD_URL: "https://landfall.example.test" });

let channel: SimulatedApp;
let sourceId: number;

beforeEach(async () => {
  channel = await SimulatedApp.start();
  await createChannel({ name: "Plain", url: channel.url });
  sourceId = (await requireSource("sume")).id;
});
afterEach(async () => {
  await channel.close();
  await db()
    .$executeRaw`TRUNCATE alerts, alert_channels, deliveries, destinations, polls, missed_jobs CASCADE`;
});

/** Three instances look at once, so far from now. Returns every message that has arrived. */
async function reviewAfter(ms: number) {
  const now = Date.now() + ms;
  await Promise.all([1, 2, 3].map(() => reviewAlerts(now)));
  await doDue(sendingAlerts);
  return channel.accepted.map(({ json }) => `${json.type} ${json.data?.kind}`);
}

async function failingDestination(name = "App") {
  const { id } = await createDestination({ name, url: channel.url });
  const set = (data: object) => db().destination.update({ where: { id }, data });
  const fail = () => set({ failures: 5, failingSince: new Date(), lastError: "Answered 500" });
  await fail();
  return { id, fail, mend: () => set({ failures: 0, failingSince: null }) };
}

/** Twelve events in the hour before each of these times. */
function busyBefore(times: number[]) {
  const arrivals = times.flatMap((time) =>
    Array.from({ length: 12 }, (_, index) => new Date(time - (index + 20) * MINUTE_MS)),
  );
  return db().delivery.createMany({
    data: arrivals.map((receivedAt) => ({
      id: newDeliveryId(receivedAt),
      sourceId,
      receivedAt,
      verdict: "accepted",
      headers: "{}",
      bodySize: 0,
    })),
  });
}
const daysAgo = (...days: number[]) => days.map((count) => Date.now() - count * DAY_MS);

test("a source that keeps rejecting alerts once and clears once; strays alert nobody", async () => {
  const reject = (jobId: string) => deliver("sume", sumeJob(jobId), { secret: "wrong" });
  await reject("stray");
  for (let index = 0; index < 20; index++) await receive("sume", {}, Buffer.from("{}"));
  expect(await reviewAfter(0)).toEqual([]);

  for (let index = 0; index < 4; index++) await reject("retried");
  await reviewAfter(0);
  expect(await reviewAfter(2 * HOUR_MS)).toEqual(["alert.started source_rejecting"]);
  expect(channel.accepted[0].json.data.link).toBe("https://landfall.example.test/rejected?source=sume");

  await deliver("sume", sumeJob("retried"));
  await reviewAfter(3 * HOUR_MS);
  await reject("another-stray");
  expect(await reviewAfter(0)).toEqual(["alert.started source_rejecting", "alert.cleared source_rejecting"]);
});

test("a source is silent only in an hour that is usually busy", async () => {
  await busyBefore(daysAgo(1, 2, 3));
  expect(await reviewAfter(6 * HOUR_MS)).toEqual([]);
  await reviewAfter(0);
  expect(await reviewAfter(MINUTE_MS)).toEqual(["alert.started source_silent"]);
  await deliver("sume", sumeJob("back"));
  expect(await reviewAfter(2 * MINUTE_MS)).toEqual([
    "alert.started source_silent",
    "alert.cleared source_silent",
  ]);
});

test("a day that was quiet last week too is no silence", async () => {
  await busyBefore(daysAgo(1, 2, 3, 4, 5, 8));
  expect(await reviewAfter(0)).toEqual([]);
});

test("a destination that fails on and off does not flap", async () => {
  const { fail, mend } = await failingDestination();
  expect(await reviewAfter(0)).toEqual([]);
  for (let minute = 2; minute < 40; minute += 4) {
    await fail();
    await reviewAfter(minute * MINUTE_MS);
    await mend();
    await reviewAfter((minute + 2) * MINUTE_MS);
  }
  expect(await reviewAfter(2 * HOUR_MS)).toEqual(
    ["started", "cleared", "started", "cleared"].map((phase) => `alert.${phase} destination_failing`),
  );
});

test("pages show the present state of an alert whose messages are being held back", async () => {
  const { fail, mend } = await failingDestination();
  const shown = async () => ({
    open: (await listAlerts({ limit: 10, state: "open" })).data.length,
    overview: (await concerns()).length,
  });
  for (const minute of [2, 10, 20]) {
    await fail();
    await reviewAfter(minute * MINUTE_MS);
    expect(await shown()).toEqual({ open: 1, overview: 1 });
    await mend();
    await reviewAfter(minute * MINUTE_MS + 10_000);
    expect(await shown()).toEqual({ open: 0, overview: 0 });
    await reviewAfter((minute + 1) * MINUTE_MS);
  }
  expect((await listAlerts({ limit: 10, state: "cleared" })).data).toHaveLength(3);
  expect(await reviewAfter(79 * MINUTE_MS)).toHaveLength(3);
  expect(await reviewAfter(81 * MINUTE_MS)).toHaveLength(4);
  const [, , started, cleared] = channel.accepted.map(({ json }) => json.data);
  expect(cleared.id).toBe(started.id);
});

test("pausing and resuming a failing destination does not clear its alert", async () => {
  const { id } = await failingDestination();
  const titlesAfter = async (minutes: number) => {
    await reviewAfter(minutes * MINUTE_MS);
    return (await concerns()).map(({ title }) => title);
  };
  await reviewAfter(2 * MINUTE_MS);
  await updateDestination(id, { paused: true });
  expect(await titlesAfter(3)).toEqual(["Destination App was failing, and is paused"]);
  await updateDestination(id, { paused: false });
  expect(await titlesAfter(4)).toEqual(["Destination App keeps failing"]);
});

test("a source stops rejecting once it has the secret, or once only a stray is left", async () => {
  const isOpen = async (afterMs: number) => {
    await reviewAfter(afterMs);
    return (await listAlerts({ limit: 10, state: "open" })).data.length > 0;
  };
  const [mended, recovered] = [await sumeSource("old"), await sumeSource("old")];
  for (let index = 0; index < 6; index++) await send(mended, "new", completed(`job-${index}`));
  expect(await isOpen(0)).toBe(true);
  await addSecret(mended, "new");
  expect(await isOpen(1_000)).toBe(false);

  for (let index = 0; index < 6; index++) await send(recovered, "new", completed(`job-${index}`));
  await send(recovered, "forged", completed("forged"));
  await addSecret(recovered, "new");
  expect(await isOpen(2_000)).toBe(true);
  await recoverAll({ source: recovered });
  expect(await isOpen(3_000)).toBe(false);
});

test("overdue and missed jobs alert until they are settled", async () => {
  await db().poll.create({ data: { sourceId, jobId: "late", reason: "expected", overdueAt: new Date() } });
  expect(await reviewAfter(0)).toEqual([]);
  expect(await reviewAfter(2 * MINUTE_MS)).toEqual(["alert.started jobs_overdue"]);
  await db().poll.updateMany({ data: { givenUpAt: new Date() } });
  await db().missedJob.create({
    data: {
      sourceId,
      jobId: "lost",
      kind: "job",
      status: "completed",
      finishedAt: new Date(),
      automatic: true,
    },
  });
  await reviewAfter(4 * MINUTE_MS);
  const { data } = await listAlerts({ limit: 10, state: "open" });
  expect(data.map(({ path }) => path)).toEqual([
    "/sources/sume?tab=missed",
    "/jobs?source=sume&watch=given_up",
  ]);
  expect(data[1].title).toBe("Source sume has jobs that were given up");

  await db().poll.deleteMany();
  await db().missedJob.updateMany({ data: { dismissedAt: new Date() } });
  expect((await reviewAfter(6 * MINUTE_MS)).slice(2).sort()).toEqual([
    "alert.cleared jobs_missed",
    "alert.cleared jobs_overdue",
  ]);
});

test("messages wait for a channel that is down, and keep their order", async () => {
  channel.answer = { status: 503 };
  const { mend } = await failingDestination();
  await reviewAfter(2 * MINUTE_MS);
  await mend();
  expect(await reviewAfter(4 * MINUTE_MS)).toEqual([]);
  expect((await listChannels({ limit: 1 })).data).toMatchObject([{ waiting: 2, lastError: "Answered 503" }]);
  expect(channel.received.map(({ json }) => json.type)).not.toContain("alert.cleared");

  channel.answer = {};
  await db().alertMessage.updateMany({ data: { dueAt: new Date(0) } });
  expect(await reviewAfter(5 * MINUTE_MS)).toEqual([
    "alert.started destination_failing",
    "alert.cleared destination_failing",
  ]);
});

test("a new Slack channel hears of an open alert, with outside text escaped and its URL kept secret", async () => {
  const destination = await failingDestination("<!channel> & @here");
  await reviewAfter(2 * MINUTE_MS);
  const slack = await createChannel({ name: "Slack", url: `${channel.url}/T0KENinPATH`, format: "slack" });
  await doDue(sendingAlerts);
  const { text } = channel.accepted[1].json as any;
  expect(text).toContain("Destination &lt;!channel&gt; &amp; @\u200bhere keeps failing");
  expect(text).toContain(`<https://landfall.example.test/destinations/${destination.id}|`);

  channel.answer = ({ path }) => ({ status: 404, body: `Cannot POST ${path}` });
  const shown = [
    await testChannel(slack.id),
    await listChannels({ limit: 10 }),
    await db().alertChannel.findMany(),
  ];
  expect(shown[0]).toMatchObject({ status: 404 });
  expect(JSON.stringify(shown)).not.toContain("T0KEN");
});
