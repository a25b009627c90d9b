import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { getBulkRun } from "@/lib/bulk/runs";
import { db } from "@/lib/db/client";
import {
  createDestination,
  requireDestination,
  testDestination,
  updateDestination,
} from "@/lib/forwarding/destinations";
import { resendForward } from "@/lib/forwarding/resend";
import { resendDeadKind, startResendDead } from "@/lib/forwarding/resend-dead";
import { givingUpOnUntried } from "@/lib/forwarding/tidy";
import { deliver, sumeJob } from "../ingest/support";
import { until } from "../support/waiting";
import { advanceRun, doDue } from "../support/work";
import { afterAttempts, atRest, finishJobs, forwardsIn, makeDue, useForwarding } from "./support";

const { addApp } = useForwarding();

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000);
/** From the end of the last attempt. */
function waitSeconds({ dueAt, attemptLog }: Awaited<ReturnType<typeof afterAttempts>>) {
  return (+dueAt - Math.max(...attemptLog.map(({ at, durationMs }) => +at + durationMs))) / 1000;
}

test("a failure is retried with backoff, is dead after three days, and can be resent", async () => {
  const app = await addApp();
  app.answer = { status: 500, body: `\0oops${"!".repeat(100_000)}` };
  await deliver("sume", sumeJob("doomed"));
  const first = await afterAttempts(app.id, "doomed", 1);
  expect(first.state).toBe("retrying");
  expect(first.attemptLog).toMatchObject([
    { status: 500, error: "Answered 500", reply: `oops${"!".repeat(1020)}` },
  ]);
  expect(waitSeconds(first)).toBeGreaterThan(4);
  expect(waitSeconds(first)).toBeLessThan(8.4);

  await makeDue(app.id, { failingSince: daysAgo(2.9), failures: 70 });
  const late = await afterAttempts(app.id, "doomed", 2);
  expect(late.state).toBe("retrying");
  expect(waitSeconds(late)).toBeGreaterThan(1800);
  await makeDue(app.id, { failingSince: daysAgo(3.1) });
  expect((await afterAttempts(app.id, "doomed", 3)).state).toBe("dead");

  await resendForward(app.id, String(first.id));
  expect((await afterAttempts(app.id, "doomed", 4)).state).toBe("retrying");
  expect(new Set(app.received.map(({ id }) => id)).size).toBe(1);
});

test("days spent paused do not count towards giving up", async () => {
  const app = await addApp();
  app.answer = { status: 500 };
  await deliver("sume", sumeJob("rested"));
  await afterAttempts(app.id, "rested", 1);
  await updateDestination(app.id, { paused: true });
  await atRest(app.id);
  await makeDue(app.id, { failingSince: daysAgo(7) });
  await updateDestination(app.id, { paused: false });
  expect((await afterAttempts(app.id, "rested", 2)).state).toBe("retrying");
});

test("a redirect is a failure, and is not followed", async () => {
  const [app, elsewhere] = [await addApp(), await addApp({ paused: true })];
  app.answer = { status: 307, headers: { location: elsewhere.url } };
  await deliver("sume", sumeJob("moved"));
  expect((await afterAttempts(app.id, "moved", 1)).attemptLog[0].error).toMatch(/redirects are not followed/);
  expect(elsewhere.received).toEqual([]);
});

test("Retry-After is honoured, even when the destination answers others meanwhile", async () => {
  const app = await addApp();
  app.answer = ({ json }) =>
    json.data.jobId === "calm" ? {} : { status: 429, headers: { "retry-after": "600" } };
  await finishJobs("limited", 4);
  await until(async () => (await forwardsIn(app.id, "retrying")) === 4);
  await deliver("sume", sumeJob("calm"));
  await afterAttempts(app.id, "calm", 1);
  await testDestination(app.id);
  expect(waitSeconds(await afterAttempts(app.id, "limited-0", 1))).toBeGreaterThan(599);
});

test("a destination that is down is probed, and its backlog goes at once when it answers", async () => {
  const app = await addApp({ paused: true });
  await finishJobs("backlog", 500);
  await app.close();
  await updateDestination(app.id, { paused: false });
  await until(async () => (await requireDestination(app.id)).probeAt);
  await atRest(app.id);
  expect(await forwardsIn(app.id, "pending")).toBeGreaterThan(250);
  expect((await requireDestination(app.id)).lastError).toBe("Connection refused");

  await makeDue(app.id, { dueAt: daysAgo(-1) });
  await app.comeUp();
  await until(async () => (await forwardsIn(app.id, "delivered")) === 500);
  expect(app.accepted).toHaveLength(500);
  expect(await requireDestination(app.id)).toMatchObject({ failures: 0, failingSince: null, probeAt: null });
});

test("while a destination is probed, retries keep their times and a new forward waits for the next probe", async () => {
  const app = await addApp();
  app.answer = { status: 500 };
  await finishJobs("timely", 25);
  await until(async () => (await requireDestination(app.id)).probeAt);
  await atRest(app.id);
  const probeAt = daysAgo(-1);
  await db().destination.update({ where: { id: app.id }, data: { probeAt } });
  await deliver("sume", sumeJob("held"));

  const retrying = await forwardsIn(app.id, "retrying");
  await makeDue(app.id);
  const retried = () => db().forward.count({ where: { destinationId: app.id, attempts: { gt: 1 } } });
  await until(async () => (await retried()) >= retrying);
  expect(app.received.map(({ json }) => json.data.jobId)).not.toContain("held");
  expect((await requireDestination(app.id)).probeAt).toEqual(probeAt);

  await db().destination.update({ where: { id: app.id }, data: { probeAt: new Date() } });
  await afterAttempts(app.id, "held", 1);
});

test("forwards that never got a turn die too, and all dead ones can be resent", async () => {
  const app = await addApp({ paused: true });
  await finishJobs("untried", 5);
  await db().forward.updateMany({
    where: { destinationId: app.id, jobId: { not: "untried-0" } },
    data: { queuedAt: daysAgo(4) },
  });
  await db().destination.update({
    where: { id: app.id },
    data: { paused: false, failures: 99, failingSince: daysAgo(4), probeAt: daysAgo(-1) },
  });
  await doDue(givingUpOnUntried);
  expect(await forwardsIn(app.id, "dead")).toBe(4);
  const { id } = await startResendDead(app.id, "admin@example.test");
  await advanceRun(id, [resendDeadKind]);
  expect(await getBulkRun(id)).toMatchObject({ state: "done", total: 4, tallies: { queued: 4 } });
  await until(() => app.accepted.length === 5);
});

test("a poison event neither stalls the rest nor is retried with each of them", async () => {
  const app = await addApp({ concurrency: 1 });
  app.answer = ({ json }) => ({ status: json.data.jobId === "poison" ? 500 : 200 });
  await deliver("sume", sumeJob("poison"));
  await afterAttempts(app.id, "poison", 1);
  await makeDue(app.id, { failures: 8 });
  await afterAttempts(app.id, "poison", 2);
  for (let index = 0; index < 8; index++) {
    await deliver("sume", sumeJob(`healthy-${index}`));
    await afterAttempts(app.id, `healthy-${index}`, 1);
  }
  await atRest(app.id);
  expect(app.received.filter(({ status }) => status === 500).length).toBeLessThanOrEqual(4);
  expect((await requireDestination(app.id)).failingSince).toBeNull();
});

test("thirty hanging destinations hold up no other; nor does one request its neighbours", async () => {
  const hanging = await addApp();
  Object.assign(hanging, { secret: null, answer: { hang: true } });
  for (let index = 1; index < 30; index++) await createDestination({ name: "Hangs", url: hanging.url });
  await deliver("sume", sumeJob("stuck"));
  await until(() => hanging.received.length === 30);

  const app = await addApp({ concurrency: 3, sources: ["sume"] });
  app.answer = ({ json }) => (json.data.jobId === "slow" ? { hang: true } : { delayMs: 10 });
  await deliver("sume", sumeJob("slow"));
  await finishJobs("quick", 30);
  await until(async () => (await forwardsIn(app.id, "delivered")) === 30);
  expect(await db().forward.count({ where: { jobId: { in: ["stuck", "slow"] }, attempts: { gt: 0 } } })).toBe(
    0,
  );
  expect(app.peakConcurrency).toBe(3);
});

test("a fresh forward goes beside a backlog, not behind it", async () => {
  const app = await addApp({ paused: true, concurrency: 2 });
  await finishJobs("old", 600);
  app.answer = { delayMs: 100 };
  await updateDestination(app.id, { paused: false });
  await until(() => app.received.length > 4);
  await deliver("sume", sumeJob("fresh"));
  await afterAttempts(app.id, "fresh", 1);
  expect(await forwardsIn(app.id, "pending")).toBeGreaterThan(400);
  expect(app.received.map(({ json }) => json.data.jobId)).toContain("old-0");
});

test("resuming does not wait for a request that hangs", async () => {
  const app = await addApp();
  app.answer = ({ json }) => ({ hang: json.data.jobId === "hangs" });
  await deliver("sume", sumeJob("hangs"));
  await until(() => app.received.length);
  await updateDestination(app.id, { paused: true });
  await deliver("sume", sumeJob("resumed"));
  // Long enough for the sender to have seen the pause.
  await sleep(600);
  await updateDestination(app.id, { paused: false });
  await afterAttempts(app.id, "resumed", 1);
  expect(await forwardsIn(app.id, "pending")).toBe(1);
});
