import { randomUUID } from "node:crypto";
import { afterEach, expect, test } from "vitest";
import { reviewAlerts } from "@/lib/alerts/review";
import { db } from "@/lib/db/client";
import { listDeliveries } from "@/lib/deliveries/list";
import { recoverDelivery } from "@/lib/deliveries/recovery/recover-one";
import { deliveryQuery } from "@/lib/deliveries/schemas";
import { sendTestEvent } from "@/lib/deliveries/test-event";
import { createDestination } from "@/lib/forwarding/destinations";
import { concerns, dismissConcern } from "@/lib/overview/attention";
import { concernSchema } from "@/lib/overview/schemas";
import { requireApiAccess } from "@/lib/polling/api-access";
import { noteFailure, reserve } from "@/lib/polling/budget";
import { ProviderApiError } from "@/lib/providers/api-error";
import { createSource } from "@/lib/sources/create";
import { addSecret } from "@/lib/sources/update";
import { completed, hoursAgo, newSlug, recoverAll, send, sumeSource } from "../deliveries/support";
import { useDatabase } from "../support/database";

// Nothing runs here that would open the store.
useDatabase({ LANDFALL_LOG_LEVEL: "silent", LANDFALL_FILES: "unopened" });
afterEach(async () => {
  await db().$executeRaw`
    TRUNCATE alerts, dismissals, deliveries, destinations, forwards, files, polls, missed_jobs, list_checks, api_budgets CASCADE`;
});

const titles = async () => (await concerns()).map(({ title }) => title);
const minutesAgo = (minutes: number) => ({ receivedAt: hoursAgo(minutes / 60) });

/** The claimed jobs of the rows that each item links to. */
async function linkedJobs() {
  const lists = (await concerns()).map(async ({ path }) => {
    const { view = "rejected", ...filter } = Object.fromEntries(new URLSearchParams(path.split("?")[1]));
    const { data } = await listDeliveries(deliveryQuery.parse({ ...filter, verdict: view }));
    return data.map(({ jobId }) => jobId);
  });
  return Promise.all(lists);
}

async function dismissAll() {
  for (const { id } of await concerns()) expect(await dismissConcern(id)).toEqual({ dismissed: true });
}

test("a forged request can be dismissed, stays stored, and the next one shows by itself", async () => {
  const slug = await sumeSource("right");
  await send(slug, "forged", completed("first"), minutesAgo(1));
  const [{ id }] = await concerns();
  await dismissAll();
  expect(await concerns()).toEqual([]);

  expect(await dismissConcern(id)).toEqual({ dismissed: false });

  await send(slug, "forged", completed("second"));
  expect(await titles()).toEqual([`1 rejected delivery at ${slug}`]);
  expect(await linkedJobs()).toEqual([["second"]]);
  expect(await db().delivery.count()).toBe(2);
});

test("a rejection leaves when its job has come back since, and the count links to the rest", async () => {
  const [slug, other] = [await sumeSource("right"), await sumeSource("right")];
  await send(slug, "wrong", completed("yesterday"), { receivedAt: hoursAgo(25) });
  await send(slug, "right", completed("finished-before"), minutesAgo(9));
  for (const jobId of ["back", "finished-before", "elsewhere"]) {
    await send(slug, "wrong", completed(jobId), minutesAgo(5));
  }
  await send(slug, "right", completed("back"));
  await send(other, "right", completed("elsewhere"));
  expect(await titles()).toEqual([`2 rejected deliveries at ${slug}`]);
  expect(await linkedJobs()).toEqual([["elsewhere", "finished-before"]]);

  for (const jobId of ["finished-before", "elsewhere"]) await send(slug, "right", completed(jobId));
  expect(await concerns()).toEqual([]);
});

test("recovering one delivery settles its retries, and a run can take just what needs attention", async () => {
  const slug = await sumeSource("old");
  await send(slug, "new", completed("dismissed"), minutesAgo(9));
  await dismissAll();
  const { deliveryId } = await send(slug, "new", completed("retried"), minutesAgo(5));
  await send(slug, "new", completed("retried"), minutesAgo(4));
  await send(slug, "new", completed("last"), minutesAgo(3));
  await addSecret(slug, "new");
  await recoverDelivery(deliveryId);
  expect(await linkedJobs()).toEqual([["last"]]);
  expect(await recoverAll({ source: slug, needsAttention: true })).toMatchObject({ total: 1, done: 1 });
  expect(await concerns()).toEqual([]);
});

test("a delivery to a mistyped slug is found by its job's id, and leaves when the job comes", async () => {
  const slug = await sumeSource("right");
  const { deliveryId } = await send("mistyped", "right", completed("astray"), minutesAgo(1));
  await send("mistyped", "right", completed("another"), minutesAgo(1));
  for (const filter of [{}, { source: "mistyped" }, { reason: "unknown_source" }]) {
    const { data } = await listDeliveries(deliveryQuery.parse({ ...filter, jobId: "astray" }));
    expect(data.map(({ id }) => id)).toEqual([deliveryId]);
  }
  await send(slug, "right", completed("astray"));
  expect(await titles()).toEqual(["1 rejected delivery"]);
  expect(await linkedJobs()).toEqual([["another"]]);
});

test("test events that a mapping cannot read need no attention and start no alert", async () => {
  const source = await createSource({
    slug: newSlug(),
    provider: "standard",
    secrets: [`whsec_${Buffer.alloc(24, 1).toString("base64")}`],
    settings: { outcomes: { "render.broke": "failed" } },
  });
  for (let count = 0; count < 6; count++) {
    expect(await sendTestEvent(source)).toMatchObject({ verdict: "unrecognized" });
  }
  await reviewAlerts();
  expect(await concerns()).toEqual([]);
});

test("every kind of item can be dismissed, and comes back when something is added to it", async () => {
  const apiUrl = "http://127.0.0.1:9";
  const source = await createSource({
    slug: newSlug(),
    provider: "sume",
    secrets: ["right"],
    apiUrl,
    apiKey: "k",
  });
  const { id: sourceId, slug } = source;
  const destination = await createDestination({ name: "Shop", url: `${apiUrl}/hook` });
  const access = requireApiAccess(source);
  await reserve(access, "writes", "person");

  async function goWrong(round: number) {
    const [jobId, at] = [`job-${round}`, new Date()];
    await send(slug, "wrong", completed(jobId));
    await send(slug, "right", { event: "ping" });
    await noteFailure(access, "writes", new ProviderApiError("unauthorized", "Sume answered 401."));
    await db().poll.createMany({
      data: [
        { sourceId, jobId, reason: "expected", overdueAt: at },
        { sourceId, jobId: `lost-${round}`, reason: "expected", overdueAt: at, givenUpAt: at },
      ],
    });
    await db().missedJob.create({
      data: { sourceId, jobId, kind: "job", status: "completed", finishedAt: at, automatic: false },
    });
    const check = { since: at, dueAt: at, failures: 3, error: "No." };
    await db().listCheck.upsert({ where: { sourceId }, create: { sourceId, ...check }, update: check });
    // A forward that was queued earlier may die later.
    const forward = { sourceId, jobId, eventKey: jobId, jobCreatedAt: at, jobSeq: round, state: "dead" };
    await db().forward.create({
      data: { ...forward, destinationId: destination.id, queuedAt: hoursAgo(round) },
    });
    const file = { id: randomUUID(), key: jobId, secret: "", position: 0, state: "failed", deadline: at };
    await db().file.create({ data: { ...file, sourceId, jobId, jobCreatedAt: at, jobSeq: round } });
    await db().alert.updateMany({ data: { clearedAt: at } });
    await db().alert.create({
      data: { kind: "source_silent", subjectId: sourceId, title: "Silent", detail: "", path: "/jobs" },
    });
  }

  // A stalled feed takes a minute to come about, and is dismissed in the fault suite.
  const kinds = concernSchema.shape.kind.options.filter((kind) => kind !== "feed_stalled");
  for (const round of [1, 2]) {
    await goWrong(round);
    expect((await concerns()).map(({ kind }) => kind)).toEqual(kinds);
    await dismissAll();
    expect(await concerns()).toEqual([]);
  }
});

test("an alert is dismissed together with the count that it takes in", async () => {
  const slug = await sumeSource("right");
  for (let count = 0; count < 5; count++) await send(slug, "wrong", completed(`job-${count}`), minutesAgo(1));
  await reviewAlerts(Date.now() - 1_000);
  expect(await concerns()).toMatchObject([{ kind: "alert", detail: expect.stringMatching(/^5 rejected/) }]);
  await dismissAll();
  expect(await concerns({ includeDismissed: true })).toMatchObject([{ kind: "alert", dismissed: true }]);
  expect(await concerns()).toEqual([]);

  await send(slug, "wrong", completed("again"));
  expect(await concerns()).toMatchObject([{ kind: "alert", detail: expect.stringMatching(/^1 rejected/) }]);
  expect(await linkedJobs()).toEqual([["again"]]);
});
