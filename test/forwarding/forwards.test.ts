import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { destinationView } from "@/lib/forwarding/destination-view";
import {
  deleteDestination,
  requireDestination,
  rotateSecret,
  testDestination,
  updateDestination,
} from "@/lib/forwarding/destinations";
import { jobForwards } from "@/lib/forwarding/forward-list";
import { resendJob, resendJobs } from "@/lib/forwarding/resend";
import { wakeSenders } from "@/lib/forwarding/wake";
import { receive } from "@/lib/ingest/receive";
import { newTestJobId } from "@/lib/ingest/test-events";
import { pollNow } from "@/lib/polling/poll-now";
import { providers } from "@/lib/providers/registry";
import { Simulator } from "@/lib/simulators/simulator";
import { createSource } from "@/lib/sources/create";
import { deliver, jobNamed, sumeJob, video } from "../ingest/support";
import { until } from "../support/waiting";
import { afterAttempts, finishJobs, forwardsIn, makeDue, useForwarding } from "./support";

const { addApp } = useForwarding();

const deliverBytes = (body: Buffer) =>
  receive("sume", providers.sume.sign!(body, "sume-secret", new Date()), body);

test("a forward has the documented body, and the standardwebhooks package verifies it", async () => {
  const app = await addApp();
  const raw = video("job_d", "expired", "2027-01-02T08:03:00Z", {
    model: "acme/clip-1",
    error: "Ran out of time",
  });
  await deliver("openrouter", raw);

  const forward = await until(() => app.accepted[0]);
  expect(new Webhook(app.secret!).verify(forward.body, forward.headers)).toEqual({
    type: "job.failed",
    timestamp: "2027-01-02T08:03:00.000Z",
    data: {
      source: "openrouter",
      provider: "openrouter",
      jobId: "job_d",
      outcome: "failed",
      rawEvent: "video.generation.expired",
      via: "webhook",
      rank: expect.any(Number),
      revision: 1,
      degraded: false,
      overflow: false,
      test: false,
      model: "acme/clip-1",
      outputs: [],
      error: { message: "Ran out of time", category: "timeout", retryable: true },
      costUsd: null,
      estimatedUsd: null,
      prompt: null,
      durationSeconds: null,
      queuedSeconds: null,
      metadata: null,
      raw,
    },
  });
  expect(forward.headers["landfall-resend"]).toBeUndefined();
});

test("repeats queue nothing, and every destination and resend has the same webhook-id", async () => {
  const apps = [await addApp(), await addApp()];
  await Promise.all(Array.from({ length: 20 }, () => deliver("sume", sumeJob("once"))));
  await deliver("sume", sumeJob("once"));
  expect(await db().forward.count({ where: { jobId: "once" } })).toBe(2);
  for (const app of apps) await afterAttempts(app.id, "once", 1);

  await db().$executeRaw`UPDATE jobs SET metadata = '{"order": 9007199254740993}' WHERE job_id = 'once'`;
  expect(await resendJob("sume", "once")).toBe(2);
  for (const app of apps) await afterAttempts(app.id, "once", 2);

  const received = apps.flatMap((app) => app.accepted);
  expect(received.map(({ headers }) => headers["landfall-resend"])).toEqual([
    undefined,
    "true",
    undefined,
    "true",
  ]);
  expect(received[1].body).toContain('"metadata":{"order": 9007199254740993}');
  const { data } = await jobForwards("sume", "once", { limit: 10 });
  expect(data[0]).toMatchObject({
    state: "delivered",
    attempts: 2,
    lastAttempt: { status: 200, reply: "ok", resend: true },
  });
  expect(new Set(received.map(({ id }) => id))).toEqual(new Set([data[0].webhookId]));
});

test("a resend during an attempt is not swallowed by that attempt's success", async () => {
  const app = await addApp();
  app.answer = ({ headers }) => ({ delayMs: headers["landfall-resend"] ? 0 : 400 });
  await deliver("sume", sumeJob("raced"));
  await until(() => app.received.length);
  await resendJob("sume", "raced");
  expect((await afterAttempts(app.id, "raced", 2)).state).toBe("delivered");
});

test("filters choose by source and outcome, and a test job goes only where it is sent", async () => {
  const failures = await addApp({ outcomes: ["failed"] });
  const videos = await addApp({ sources: [" OpenRouter "] });
  const testJob = newTestJobId();
  await deliver("sume", sumeJob("fine"));
  await deliver("sume", sumeJob("broken", "job.failed"));
  await deliver("openrouter", video("clip", "completed"));
  await deliver("sume", sumeJob(testJob, "job.failed"));

  const jobsOf = async (destinationId: number) =>
    (await db().forward.findMany({ where: { destinationId } })).map(({ jobId }) => jobId);
  expect(await jobsOf(failures.id)).toEqual(["broken"]);
  expect(await jobsOf(videos.id)).toEqual(["clip"]);
  await expect(resendJob("sume", "fine")).rejects.toThrow("No destination's filters match this job");
  await expect(resendJob("sume", testJob)).rejects.toThrow("is not forwarded automatically");
  expect(
    await resendJobs([(await jobNamed(testJob))!, (await jobNamed("clip"))!, (await jobNamed("clip"))!]),
  ).toBe(1);

  await resendJob("sume", testJob, videos.id);
  await until(() => videos.accepted.some(({ json }) => json.data.jobId === testJob && json.data.test));
  expect(await jobsOf(failures.id)).toEqual(["broken"]);
});

test("raw is the provider's own text, whatever its numbers, nesting, encoding and size", async () => {
  const app = await addApp({ concurrency: 20 });
  const opening = (id: string) => `{"event":"job.completed","job_id":"${id}"`;
  const texts: Record<string, string> = {
    digits: `${opening("digits")}, "seed":9007199254740993, "cost": 1.0, "odd":"\\u0000\\ud83d"}\r\n`,
    deep: `${opening("deep")},"a":${"[".repeat(100_000)}${"]".repeat(100_000)}}`,
  };
  for (const id of ["big0", "big1", "big2"]) texts[id] = `${opening(id)},"a":"${"x".repeat(9 * 2 ** 20)}"}`;
  await updateDestination(app.id, { paused: true });
  for (const text of Object.values(texts)) await deliverBytes(Buffer.from(text));
  await deliverBytes(
    Buffer.concat([
      Buffer.from(`\uFEFF${opening("bytes")},"a":"caf`),
      Buffer.from([0xe9]),
      Buffer.from('"}'),
    ]),
  );
  texts.bytes = `${opening("bytes")},"a":"caf\uFFFD"}`;
  let largeInHand = 0;
  app.answer = ({ body }) => {
    if (body.length > 2 ** 20)
      largeInHand = Math.max(
        largeInHand,
        app.received.filter((each) => each.body.length > 2 ** 20 && Date.now() - +each.at < 100).length + 1,
      );
    return { delayMs: 110 };
  };
  await updateDestination(app.id, { paused: false });

  await until(() => app.accepted.length === 6);
  for (const { json, body } of app.accepted)
    expect(body.endsWith(`"raw":${texts[json.data.jobId as string]}}}`)).toBe(true);
  expect(largeInHand).toBe(1);
});

test("an event that cannot be read is a failed attempt, and is tried again", async () => {
  const app = await addApp({ paused: true });
  await deliverBytes(Buffer.from(JSON.stringify({ ...sumeJob("unread"), padding: "x".repeat(100_000) })));
  // Only the read of a large body calls encode().
  await db().$executeRaw`ALTER FUNCTION pg_catalog.encode(bytea, text) RENAME TO encode_is_away`;
  await updateDestination(app.id, { paused: false });
  const { attemptLog } = await afterAttempts(app.id, "unread", 1);
  await db().$executeRaw`ALTER FUNCTION pg_catalog.encode_is_away(bytea, text) RENAME TO encode`;
  expect(attemptLog[0].error).toMatch(/could not read the event/);
  await makeDue(app.id);
  await until(() => app.accepted.length === 1);
});

test("a forward outlives its job and body, with raw as null", async () => {
  const app = await addApp({ paused: true });
  await deliver("sume", sumeJob("pruned"));
  await db().delivery.updateMany({ where: { jobId: "pruned" }, data: { body: null } });
  await db().job.deleteMany({ where: { jobId: "pruned" } });
  await updateDestination(app.id, { paused: false });
  expect((await until(() => app.accepted[0])).json.data).toMatchObject({
    jobId: "pruned",
    outcome: "completed",
    raw: null,
  });
});

test("a superseded outcome describes its own event, and ranks below the later one", async () => {
  const app = await addApp({ paused: true });
  await deliver("openrouter", video("turned", "failed", "2027-01-02T08:00:00Z", { error: "Too dark" }));
  await deliver(
    "openrouter",
    video("turned", "completed", "2027-01-02T08:00:00Z", { unsigned_urls: ["https://example.test/a.mp4"] }),
  );
  await updateDestination(app.id, { paused: false });

  await until(() => app.accepted.length === 2);
  const [first, later] = app.accepted.map(({ json }) => json.data as any).sort((a, b) => a.rank - b.rank);
  expect(first).toMatchObject({ outcome: "failed", error: { message: "Too dark" }, outputs: [] });
  expect(later).toMatchObject({
    outcome: "completed",
    error: null,
    outputs: [{ url: "https://example.test/a.mp4" }],
  });
  expect(app.accepted[0].id).not.toBe(app.accepted[1].id);
});

test("a polled outcome keeps its outputs when a later event confirms it under another key", async () => {
  const app = await addApp({ paused: true });
  const simulator = await Simulator.start("sume");
  const source = await createSource({ slug: "confirmed", ...simulator.sourceInput() } as any);
  const run = simulator.createJob({ kind: "run", ending: "completed" });
  await pollNow({ source, jobId: run.id, kind: "run" });
  const later = { request_id: "req_other", created_at: new Date(Date.now() + 60_000) };
  const body = Buffer.from(JSON.stringify({ ...JSON.parse(String(simulator.webhook(run).body)), ...later }));
  await receive(source.slug, providers.sume.sign!(body, simulator.secret, new Date()), body);
  expect((await jobNamed(run.id))?.eventKey).toBe("req_other");
  await updateDestination(app.id, { paused: false });

  const { data } = (await until(() => app.accepted[0])).json;
  expect(data).toMatchObject({ via: "poll", outputs: [{ url: simulator.mediaUrl(run) }] });
  expect(await db().forward.count({ where: { jobId: run.id } })).toBe(1);
  await simulator.close();
});

test("an overflow waits for its receipt, even after downtime, but not for ever, and not without an API key", async () => {
  const app = await addApp({ paused: true });
  const simulator = await Simulator.start("sume");
  await createSource({ slug: "keyed", ...simulator.sourceInput() } as any);
  await createSource({ slug: "keyless", provider: "sume", secrets: [simulator.secret] } as any);
  for (const [slug, id] of [
    ["keyed", "fetched"],
    ["keyed", "lost"],
    ["keyless", "unfetchable"],
  ]) {
    const { headers, body } = simulator.webhook(
      simulator.createJob({ id, kind: "run", ending: "completed", overflow: true }),
    );
    await receive(slug, headers, body);
  }
  await simulator.close();
  await db().forward.updateMany({ where: { destinationId: app.id }, data: { queuedAt: new Date(0) } });
  await updateDestination(app.id, { paused: false });
  const sent = async (jobId: string) =>
    (await until(() => app.accepted.find(({ json }) => json.data.jobId === jobId))).json.data;

  expect(await sent("unfetchable")).toMatchObject({ overflow: true });
  await until(
    async () => (await db().forward.count({ where: { state: "pending", notBefore: { not: null } } })) === 2,
  );
  expect(app.received).toHaveLength(1);

  await db().event.updateMany({
    where: { jobId: "fetched" },
    data: { pollBody: Buffer.from('{"whole":true}') },
  });
  await db().job.updateMany({ where: { jobId: "fetched" }, data: { overflow: false } });
  expect(await sent("fetched")).toMatchObject({ overflow: false, via: "webhook", raw: { whole: true } });

  await db().$executeRaw`
    UPDATE forwards SET not_before = not_before - interval '45 s', due_at = due_at - interval '45 s' WHERE job_id = 'lost'`;
  wakeSenders();
  expect(await sent("lost")).toMatchObject({ overflow: true });
});

test("after a rotation both secrets verify until the overlap ends", async () => {
  const app = await addApp();
  const old = app.secret!;
  app.secret = (await rotateSecret(app.id, 24)).secret;
  await deliver("sume", sumeJob("overlap"));
  const during = await until(() => app.accepted[0]);
  expect(() => new Webhook(old).verify(during.body, during.headers)).not.toThrow();

  await db().destination.update({ where: { id: app.id }, data: { previousSecretUntil: new Date(0) } });
  await deliver("sume", sumeJob("after-overlap"));
  const after = await until(() => app.accepted[1]);
  expect(() => new Webhook(old).verify(after.body, after.headers)).toThrow();
});

test("credentials in the URL are sent, but never stored in the clear or shown, even when echoed", async () => {
  const app = await addApp({}, (url) => `${url.replace("//", "//app:p%40ssw0rd@")}?token=t0ps3cret`);
  app.answer = ({ headers, path }) => ({
    status: 400,
    body: JSON.stringify([headers.authorization, headers["webhook-signature"], path]),
  });
  const answer = await testDestination(app.id);
  expect(app.received[0]).toMatchObject({
    verified: true,
    path: "/webhooks/landfall?token=t0ps3cret",
    headers: { authorization: `Basic ${btoa("app:p@ssw0rd")}` },
    json: { data: { test: true } },
  });
  expect(answer).toMatchObject({ status: 400, reply: '["Basic ***","***","/webhooks/landfall?***"]' });

  const row = await requireDestination(app.id);
  const view = await destinationView(row);
  expect(JSON.stringify([row, view])).not.toMatch(/ssw0rd|t0ps3cret|whsec_/);
  expect((await updateDestination(app.id, { url: view.url })).urlEncrypted).toBe(row.urlEncrypted);
});

test("a paused destination gathers a backlog, which goes with it when it is deleted", async () => {
  const app = await addApp({ paused: true });
  await finishJobs("gathered", 5);
  expect((await destinationView(await requireDestination(app.id))).counts).toEqual({
    pending: 5,
    retrying: 0,
    dead: 0,
  });
  await deleteDestination(app.id);
  await deliver("sume", sumeJob("too-late"));
  expect(await forwardsIn(app.id, "pending")).toBe(0);
  expect(app.received).toEqual([]);
});
