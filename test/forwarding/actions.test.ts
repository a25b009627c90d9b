import { expect, test } from "vitest";
import { reportOn } from "@/lib/bulk/report";
import { db } from "@/lib/db/client";
import { destinationView } from "@/lib/forwarding/destination-view";
import {
  requireDestination,
  rotateSecret,
  testDestination,
  updateDestination,
} from "@/lib/forwarding/destinations";
import { enteredUrl } from "@/lib/forwarding/entered-url";
import { jobForwards } from "@/lib/forwarding/forward-list";
import { resendForward, resendJob } from "@/lib/forwarding/resend";
import { resendDeadKind, startResendDead } from "@/lib/forwarding/resend-dead";
import { previewJobResend } from "@/lib/forwarding/resend-preview";
import { givingUpOnUntried } from "@/lib/forwarding/tidy";
import { startJobsBulk } from "@/lib/redelivery/bulk";
import { previewBulkResend, resendKind } from "@/lib/redelivery/bulk-resend";
import { eraseJob } from "@/lib/retention/erase";
import { deliver, sumeJob } from "../ingest/support";
import { advanceRun, doDue } from "../support/work";
import { afterAttempts, atRest, forwardsIn, useForwarding } from "./support";

const { addApp } = useForwarding();

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000);
const viewOf = async (id: number) => destinationView(await requireDestination(id));
const resultsOf = async (id: string) => (await reportOn(id)).results;

async function finishWithDeadForward(jobId: string, dead: { id: number }, ...others: { id: number }[]) {
  await deliver("sume", sumeJob(jobId));
  for (const { id } of [dead, ...others]) await afterAttempts(id, jobId, 1);
  await db().forward.updateMany({ where: { destinationId: dead.id, jobId }, data: { state: "dead" } });
}

test("a broken destination is failing, since the same time, until something succeeds", async () => {
  const app = await addApp();
  app.answer = { status: 500 };
  await finishWithDeadForward("broken", app);
  const { failingSince } = await viewOf(app.id);
  expect(failingSince).not.toBeNull();
  for (const change of [{ paused: true }, { paused: false }, { url: `${app.url}/moved` }]) {
    await updateDestination(app.id, change);
    expect(await viewOf(app.id)).toMatchObject({ failingSince, lastError: "Answered 500" });
  }

  app.answer = {};
  await deliver("sume", sumeJob("mended"));
  await afterAttempts(app.id, "mended", 1);
  expect((await viewOf(app.id)).failingSince).toBeNull();

  app.answer = { status: 503 };
  await testDestination(app.id);
  const again = await viewOf(app.id);
  expect(again.lastError).toBe("Answered 503");
  expect(Date.parse(again.failingSince!)).toBeGreaterThan(Date.parse(failingSince!));
  app.answer = {};
  await testDestination(app.id);
  expect((await viewOf(app.id)).failingSince).toBeNull();
});

test("resuming a destination that has failed for days gives its untried forwards three more", async () => {
  const app = await addApp({ paused: true });
  await deliver("sume", sumeJob("patient"));
  await db().forward.updateMany({
    where: { destinationId: app.id },
    data: { queuedAt: daysAgo(5), dueAt: daysAgo(-1) },
  });
  await db().destination.update({ where: { id: app.id }, data: { failingSince: daysAgo(5) } });
  await updateDestination(app.id, { paused: false });
  await db().destination.update({ where: { id: app.id }, data: { probeAt: daysAgo(-1) } });
  await doDue(givingUpOnUntried);
  expect(await forwardsIn(app.id, "pending")).toBe(1);
});

test.each([
  ["filter", { filter: { forwarding: "dead", q: "filter" } }],
  ["selection", { jobs: [{ source: "sume", jobId: "selection" }], forwarding: "dead" as const }],
])(
  "resending a %s of dead forwards reaches those alone, whatever the filters are now",
  async (jobId, targets) => {
    const [dead, healthy] = [await addApp({ name: "Shop" }), await addApp()];
    await finishWithDeadForward(jobId, dead, healthy);
    await updateDestination(dead.id, { outcomes: ["failed"], paused: true });
    await atRest(dead.id);
    expect(await previewBulkResend(targets)).toEqual({
      checked: 1,
      jobs: 1,
      erased: 0,
      destinations: [{ id: dead.id, name: "Shop", paused: true, failing: false, jobs: 1 }],
    });

    const { id } = await startJobsBulk({ action: "resend", ...targets }, "admin@example.test");
    await advanceRun(id, [resendKind]);
    expect(await resultsOf(id)).toMatchObject([
      { result: "paused", jobs: [{ jobId, message: "Shop is paused." }] },
    ]);
    await updateDestination(dead.id, { paused: false });
    await afterAttempts(dead.id, jobId, 2);
    expect(await resultsOf(id)).toEqual([{ result: "delivered", count: 1, jobs: [] }]);
    expect(healthy.received).toHaveLength(1);
    await expect(resendJob("sume", jobId, undefined, "dead")).rejects.toThrow("no dead forward");
  },
);

test("resending dead forwards to an app that is still broken reports the app's answer", async () => {
  const app = await addApp({ name: "Shop" });
  app.answer = { status: 500 };
  await finishWithDeadForward("still-broken", app);
  const { id } = await startResendDead(app.id, "admin@example.test");
  await advanceRun(id, [resendDeadKind]);
  await afterAttempts(app.id, "still-broken", 2);
  expect(await resultsOf(id)).toEqual([
    {
      result: "retrying",
      count: 1,
      jobs: [{ source: "sume", jobId: "still-broken", message: "Shop: Answered 500" }],
    },
  ]);
});

test("a resend that waits behind a probed destination is not reported as on its way", async () => {
  const app = await addApp({ name: "Shop" });
  await finishWithDeadForward("behind", app);
  await atRest(app.id);
  await db().destination.update({
    where: { id: app.id },
    data: { probeAt: daysAgo(-1), lastError: "Answered 500" },
  });
  const jobs = [{ source: "sume", jobId: "behind" }];
  const { id } = await startJobsBulk({ action: "resend", jobs }, "admin@example.test");
  await advanceRun(id, [resendKind]);
  expect(await resultsOf(id)).toMatchObject([
    { result: "behind_failures", jobs: [{ message: "Shop: Answered 500" }] },
  ]);
});

test("an erased job is told of before a resend, unless its content is still kept for that forward", async () => {
  const app = await addApp();
  await deliver("sume", sumeJob("gone"));
  await afterAttempts(app.id, "gone", 1);
  await finishWithDeadForward("kept", app);
  for (const [jobId, erased] of [
    ["gone", 1],
    ["kept", 0],
  ] as const) {
    expect((await previewJobResend("sume", jobId)).erased).toBe(0);
    await eraseJob("sume", jobId);
    expect((await previewJobResend("sume", jobId)).erased).toBe(erased);
    expect((await jobForwards("sume", jobId, { limit: 5 })).data).toMatchObject([{ erased: erased === 1 }]);
  }
});

test("two resends at once act once, and a later one acts again", async () => {
  const app = await addApp({ paused: true });
  await deliver("sume", sumeJob("twice"));
  const where = { destinationId: app.id };
  const forwardId = String((await db().forward.findFirstOrThrow({ where })).id);
  let resends = 0;
  for (const resend of [() => resendJob("sume", "twice"), () => resendForward(app.id, forwardId)]) {
    await db().forward.updateMany({ where, data: { queuedAt: daysAgo(1) } });
    expect(await Promise.all([resend(), resend()])).toEqual([1, 1]);
    expect(await db().forward.findFirst({ where })).toMatchObject({ resends: ++resends });
  }
});

test("two rotations at once give one new secret, and the app's old one still signs", async () => {
  const app = await addApp();
  const [one, other] = await Promise.all([rotateSecret(app.id, 24), rotateSecret(app.id, 24)]);
  expect(other.secret).toBe(one.secret);
  expect(await testDestination(app.id)).toMatchObject({ status: 200 });

  expect((await rotateSecret(app.id, 0)).secret).not.toBe(one.secret);
  expect(await testDestination(app.id)).toMatchObject({ status: 401 });
});

const STORED = "https://app:p%40ss@shop.example.test/hook?token=s3cret&v=1";

test.each([
  ["https://***@shop.example.test/hook?***", STORED],
  ["https://***@shop.example.test/moved?***", STORED.replace("hook", "moved")],
  ["https://shop.example.test/hook?a=1&***&z=2", "https://shop.example.test/hook?a=1&token=s3cret&v=1&z=2"],
  ["https://***@shop.example.test/hook?token=new", "https://app:p%40ss@shop.example.test/hook?token=new"],
  ["https://other.example.test/hook", "https://other.example.test/hook"],
])("editing a URL to %s keeps what the mask stands for", (typed, saved) => {
  expect(enteredUrl(typed, STORED).href).toBe(saved);
});

test.each([
  "https://other.example.test/hook?***",
  "http://***@shop.example.test/hook",
  "https://shop.example.test/hook?***/v2",
  "https://shop.example.test/hook?token=***",
  "https://app:***@shop.example.test/hook",
])("%s is refused, so that no asterisks are saved and no secret goes elsewhere", (typed) => {
  expect(() => enteredUrl(typed, STORED)).toThrow("enter the whole URL");
  expect(() => enteredUrl(typed)).toThrow("enter the whole URL");
});
