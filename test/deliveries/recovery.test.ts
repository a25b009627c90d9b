import { describe, expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { getDelivery } from "@/lib/deliveries/detail";
import { deliveryGroups } from "@/lib/deliveries/groups";
import { countRecovery } from "@/lib/deliveries/recovery/count";
import { recoverDelivery } from "@/lib/deliveries/recovery/recover-one";
import { receive } from "@/lib/ingest/receive";
import { Simulator } from "@/lib/simulators/simulator";
import { createSource } from "@/lib/sources/create";
import { addSecret, updateSource } from "@/lib/sources/update";
import { useDatabase } from "../support/database";
import { completed, hoursAgo, jobNamed, newSlug, recoverAll, send, storedRow, sumeSource } from "./support";

useDatabase({ LANDFALL_LOG_LEVEL: "silent" });

const groupsOf = async (slug: string) => (await deliveryGroups()).filter(({ source }) => source === slug);

describe("recovering one delivery", () => {
  test("judges it as of its arrival, and keeps its id, bytes and first verdict", async () => {
    const slug = await sumeSource();
    const body = Buffer.from('{ "event": "job.completed",\r\n "job_id": "old", "cost": 1.0 }');
    const { deliveryId } = await send(slug, "right", body, { receivedAt: hoursAgo(5) });
    const before = await storedRow(deliveryId);
    await addSecret(slug, "right");
    expect((await getDelivery(deliveryId)).diagnosis?.code).toBe("now_valid");

    expect(await recoverDelivery(deliveryId)).toEqual({
      status: 200,
      body: { verdict: "accepted", deliveryId },
    });
    expect(await storedRow(deliveryId)).toMatchObject({
      verdict: "accepted",
      firstVerdict: "rejected",
      firstReason: "no_secret",
      receivedAt: before.receivedAt,
      headers: before.headers,
      body: before.body,
      evictionRank: null,
    });
    expect(await jobNamed("old")).toMatchObject({ outcome: "completed", retries: 1, duplicates: 0 });
    expect(await groupsOf(slug)).toEqual([]);
  });

  test("twenty recoveries at once store it once", async () => {
    const slug = await sumeSource("wrong");
    const { deliveryId } = await send(slug, "right", completed("raced"));
    await addSecret(slug, "right");
    const answers = await Promise.all(Array.from({ length: 20 }, () => recoverDelivery(deliveryId)));
    answers.push(await recoverDelivery(deliveryId));

    for (const { body } of answers) expect(body).toEqual({ verdict: "accepted", deliveryId });
    expect(await jobNamed("raced")).toMatchObject({ retries: 1, duplicates: 0 });
    expect(await db().outcomeChange.count({ where: { jobId: "raced" } })).toBe(1);
  });

  test("one whose retry got through is a duplicate, counted only as a retry", async () => {
    const slug = await sumeSource();
    const { deliveryId } = await send(slug, "right", completed("retried"));
    await addSecret(slug, "right");
    await send(slug, "right", completed("retried"));
    expect((await recoverDelivery(deliveryId)).body).toMatchObject({ verdict: "duplicate" });
    expect(await jobNamed("retried")).toMatchObject({ retries: 1, duplicates: 0 });
  });

  test.each([
    ["forged", "forged", {}, 401, "signature_mismatch"],
    ["unsigned", null, {}, 401, "missing_signature"],
    ["compressed", "right", { "content-encoding": "gzip" }, 415, "unsupported_encoding"],
  ])("a %s one stays as it is, even when confirmed", async (jobId, secret, headers, status, reason) => {
    const slug = await sumeSource();
    const { deliveryId } = await send(slug, secret, completed(jobId), { headers });
    const before = await storedRow(deliveryId);
    await addSecret(slug, "right");
    for (const takeInAt of [undefined, slug]) {
      expect(await recoverDelivery(deliveryId, takeInAt)).toMatchObject({
        status,
        body: { verdict: "rejected", reason, deliveryId },
      });
    }
    expect(await storedRow(deliveryId)).toEqual(before);
    expect(await jobNamed(jobId)).toBeNull();
  });

  test("the first bytes of an oversize one are never judged as its body", async () => {
    const slug = await sumeSource();
    const { deliveryId } = await send(slug, "right", completed("cut"));
    await db().delivery.update({ where: { id: deliveryId }, data: { bodySize: 11 * 2 ** 20 } });
    await addSecret(slug, "right");
    expect(await recoverDelivery(deliveryId, slug)).toMatchObject({ status: 413 });
    expect((await getDelivery(deliveryId)).diagnosis?.code).toBe("body_too_large");
  });

  test("one at an unknown slug recovers once a source has that slug", async () => {
    const slug = newSlug();
    const { deliveryId } = await send(slug.toUpperCase(), "right", completed("early"));
    expect(await recoverDelivery(deliveryId)).toMatchObject({ status: 404 });
    await createSource({ slug, provider: "sume", secrets: ["right"] });
    expect(await recoverAll({ source: slug })).toMatchObject({ total: 1, tallies: { accepted: 1 } });
    expect(await jobNamed("early")).toMatchObject({ retries: 1 });
  });

  test("a fal delivery recovers with the user id that it names", async () => {
    const fal = await Simulator.start("fal");
    const slug = newSlug();
    await createSource({ slug, provider: "fal", settings: { ...fal.sourceInput().settings, userId: null } });
    const { headers, body } = fal.webhook(fal.createJob({ ending: "completed" }));
    const { deliveryId }: any = (await receive(slug, headers, body)).body;
    const { setting, value } = (await getDelivery(deliveryId)).diagnosis!.account!;
    await updateSource(slug, { settings: { [setting]: value } });
    expect((await recoverDelivery(deliveryId)).body).toMatchObject({ verdict: "accepted" });
    await fal.close();
  });
});

describe("taking in", () => {
  test("a late delivery needs the confirmation", async () => {
    const slug = await sumeSource("right");
    const { deliveryId } = await send(slug, "right", completed("late"), { signedAt: hoursAgo(1) });
    expect((await recoverDelivery(deliveryId)).body).toMatchObject({ reason: "timestamp_too_old" });
    expect(await recoverAll({ source: slug })).toMatchObject({ tallies: { still_rejected: 1 } });
    expect((await recoverDelivery(deliveryId, slug)).body).toMatchObject({ verdict: "accepted" });
    expect(await storedRow(deliveryId)).toMatchObject({ sentTo: null, firstReason: "timestamp_too_old" });
  });

  test("deliveries to the wrong source or a mistyped slug move, if signed for their new source", async () => {
    const [meant, other, typo] = [await sumeSource("meant"), await sumeSource("other"), newSlug()];
    const astray = await send(other, "meant", completed("astray"));
    const mistyped = await send(typo, "meant", completed("mistyped"));
    await send(other, "forged", completed("not-ours"));

    const run = await recoverAll({ source: [other, typo], takeInAt: meant });
    expect(run.tallies).toEqual({ accepted: 2, still_rejected: 1 });
    expect(await getDelivery(astray.deliveryId)).toMatchObject({ source: meant, sentTo: other });
    expect(await getDelivery(mistyped.deliveryId)).toMatchObject({ source: meant, sentTo: typo });
    expect(await jobNamed("astray")).toMatchObject({ retries: 1, duplicates: 0 });
    expect(await jobNamed("not-ours")).toBeNull();
  });
});

test("an unrecognized delivery is read again without its secret, and keeps its very first verdict", async () => {
  const sender = await Simulator.start("standard");
  const slug = newSlug();
  await createSource({ slug, provider: "standard" });
  const { headers, body } = sender.sign('{"kind":"render.done","render":{"ref":"mapped"}}');
  const { deliveryId }: any = (await receive(slug, headers, body)).body;

  await addSecret(slug, sender.secret);
  expect((await recoverDelivery(deliveryId)).body).toMatchObject({ verdict: "unrecognized" });
  expect((await recoverAll({ source: slug })).tallies).toEqual({ still_unrecognized: 1 });

  const settings = { jobIdField: "render.ref", eventField: "kind", outcomes: { "render.done": "completed" } };
  await updateSource(slug, { secrets: [], settings });
  expect((await recoverAll({ verdict: "unrecognized", source: slug })).tallies).toEqual({ accepted: 1 });
  expect(await storedRow(deliveryId)).toMatchObject({ firstVerdict: "rejected", firstReason: "no_secret" });
  expect(await jobNamed("mapped")).toMatchObject({ outcome: "completed", retries: 1, duplicates: 0 });
  await sender.close();
});

describe("recovering in bulk", () => {
  test("a weekend's attempts become one event a job, oldest first, beside single recoveries", async () => {
    const slug = await sumeSource("wrong");
    const attempts = await Promise.all(
      Array.from({ length: 1_500 }, (_, index) => {
        const attempt = Math.floor(index / 300);
        const body = completed(`weekend-${index % 300}`, attempt === 3 ? { attempt } : {});
        return send(slug, "right", body, { receivedAt: hoursAgo(48 - attempt) });
      }),
    );
    await send(slug, "forged", completed("weekend-0", { event: "job.failed" }));
    expect(await countRecovery({ source: [slug] })).toMatchObject({ matching: 1_501, recoverable: 0 });
    const { id: sourceId } = await addSecret(slug, "right");
    const { checked, recoverable } = await countRecovery({ source: [slug] });
    expect(recoverable).toBe(checked - 1);

    const singly = attempts.slice(1, 20).map(({ deliveryId }) => deliveryId);
    const [run] = await Promise.all([
      recoverAll({ source: slug }),
      ...singly.map((id) => recoverDelivery(id)),
    ]);
    expect(run).toMatchObject({ state: "done", tallies: { still_rejected: 1 } });

    const verdicts = await db().delivery.groupBy({ by: ["verdict"], where: { sourceId }, _count: true });
    expect(Object.fromEntries(verdicts.map((row) => [row.verdict, row._count]))).toEqual({
      accepted: 300,
      duplicate: 1_200,
      rejected: 1,
    });
    expect(
      await db().job.count({ where: { sourceId, outcome: "completed", conflicting: false, duplicates: 0 } }),
    ).toBe(300);
    expect(await db().outcomeChange.count({ where: { sourceId } })).toBe(300);
    expect(await storedRow(attempts[299].deliveryId)).toMatchObject({ verdict: "accepted" });
    expect(await groupsOf(slug)).toMatchObject([{ count: 1 }]);
  });

  test("the count finds real deliveries between two floods of junk", async () => {
    const slug = await sumeSource();
    const sendAll = (count: number, secret: string, hours: number) =>
      Promise.all(
        Array.from({ length: count }, (_, index) =>
          send(slug, secret, completed(`${secret}-${index}`), { receivedAt: hoursAgo(hours) }),
        ),
      );
    await Promise.all([sendAll(300, "junk", 9), sendAll(37, "right", 4), sendAll(300, "junk", 1)]);
    await addSecret(slug, "right");
    expect(await countRecovery({ source: [slug] })).toMatchObject({ matching: 637, recoverable: 37 });
  });

  test("a batch is bounded in bytes, and the count says how far it got", async () => {
    const slug = await sumeSource();
    for (let index = 0; index < 8; index++) {
      await send(slug, "right", completed(`large-${index}`, { padding: "x".repeat(3 * 2 ** 20) }));
    }
    await addSecret(slug, "right");
    expect(await countRecovery({ source: [slug] })).toEqual({ matching: 8, checked: 2, recoverable: 2 });
    expect((await recoverAll({ source: slug })).tallies).toEqual({ accepted: 8 });
  });
});
