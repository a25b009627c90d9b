import { beforeEach, expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { newDeliveryId } from "@/lib/ingest/delivery-id";
import { receive } from "@/lib/ingest/receive";
import { lateRetryClaims } from "@/lib/ingest/retry-claims";
import { type Rejection, storeRejections } from "@/lib/ingest/store-rejections";
import { useDatabase } from "../support/database";
import { deliver, jobNamed, SECRETS, sumeJob } from "./support";

useDatabase(SECRETS);
beforeEach(async () => {
  await db().delivery.deleteMany();
  await db().rejectionGroup.deleteMany();
});

const WRONG = { secret: "wrong" };

function rejection(body: string, reason: Rejection["reason"], fields: Partial<Rejection> = {}): Rejection {
  const receivedAt = new Date();
  const bytes = Buffer.from(body);
  const delivery = {
    id: newDeliveryId(receivedAt),
    receivedAt,
    sentTo: null,
    headers: "{}",
    body: bytes,
    bodySize: bytes.length,
  };
  return {
    sourceId: 1,
    delivery,
    reason,
    signed: reason !== "missing_signature",
    jobId: null,
    rawEvent: null,
    ...fields,
  };
}

const heldBodies = async () =>
  (await db().delivery.findMany({ orderBy: { id: "asc" } })).map(({ body }) => Buffer.from(body!).toString());

test("rejections count as retries before and after their job arrives, and never make a job", async () => {
  await Promise.all([1, 2].map(() => deliver("sume", sumeJob("retried", "job.failed"), WRONG)));
  expect(await jobNamed("retried")).toBeNull();
  await deliver("sume", sumeJob("retried"));
  await deliver("sume", sumeJob("retried", "job.failed"), WRONG);
  expect(await jobNamed("retried")).toMatchObject({
    retries: 3,
    duplicates: 0,
    outcome: "completed",
    conflicting: false,
  });
});

test("a claim that raced with its job is added later", async () => {
  await deliver("sume", sumeJob("raced"));
  await db().retryClaim.create({
    data: { sourceId: (await jobNamed("raced"))!.sourceId, jobId: "raced", count: 2 },
  });
  await lateRetryClaims.run();
  expect((await jobNamed("raced"))?.retries).toBe(2);
  expect(await db().retryClaim.count({ where: { jobId: "raced" } })).toBe(0);
});

test("eviction takes unsigned requests, then repeats, then the oldest, and correctly signed ones last", async () => {
  const budget = { count: 5, bytes: 1e6 };
  await storeRejections(
    [rejection("late", "timestamp_too_old"), rejection("old", "signature_mismatch")],
    budget,
  );
  await storeRejections(
    [
      rejection("new", "signature_mismatch"),
      rejection("old", "signature_mismatch"),
      rejection("unsigned", "missing_signature"),
    ],
    budget,
  );
  const afterOneMore = async (body: string) => {
    await storeRejections([rejection(body, "signature_mismatch")], budget);
    return heldBodies();
  };
  expect(await afterOneMore("a")).toEqual(["late", "old", "new", "old", "a"]);
  expect(await afterOneMore("b")).toEqual(["late", "old", "new", "a", "b"]);
  expect(await afterOneMore("c")).toEqual(["late", "new", "a", "b", "c"]);
  expect(await db().rejectionGroup.findMany({ orderBy: { reason: "asc" } })).toMatchObject([
    { reason: "missing_signature", count: 0, bytes: 0n, evicted: 1n },
    { reason: "signature_mismatch", count: 4, evicted: 2n },
    { reason: "timestamp_too_old", count: 1, evicted: 0n },
  ]);
});

test("the budget bounds bytes, for each source apart, and eviction leaves the retries", async () => {
  const budget = { count: 100, bytes: 250 };
  await storeRejections([rejection("elsewhere", "missing_signature", { sourceId: 2 })], budget);
  await storeRejections(
    [..."abcd"].map((letter) => rejection(letter.repeat(100), "signature_mismatch", { jobId: "evicted" })),
    budget,
  );
  expect((await heldBodies()).map((body) => body[0])).toEqual(["e", "c", "d"]);
  await deliver("sume", sumeJob("evicted"));
  expect((await jobNamed("evicted"))?.retries).toBe(4);
});

test("credentials are masked by their header's name, and our own wherever they stand", async () => {
  const headers = {
    authorization: "Bearer abc",
    cookie: "session=abc",
    "x-api-key": "abc",
    "x-sume-webhook-signature": "sume-v1=openrouter-secret",
    "x-openrouter-idempotency-key": "job-completed",
  };
  await receive("nowhere", headers, Buffer.from("{}"));
  expect(JSON.parse((await db().delivery.findFirstOrThrow()).headers)).toEqual({
    authorization: "[masked]",
    cookie: "[masked]",
    "x-api-key": "[masked]",
    "x-sume-webhook-signature": "sume-v1=[masked]",
    "x-openrouter-idempotency-key": "job-completed",
  });
});
