import { expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { deleteDestination } from "@/lib/forwarding/destinations";
import { MAX_CLAIM_BODY_BYTES } from "@/lib/ingest/limits";
import { foldChanges } from "@/lib/jobs/summaries/fold";
import { expectNamedJobs } from "@/lib/polling/expect";
import { eraseJob, finishErasures, readErasure } from "@/lib/retention/erase";
import { setAges } from "@/lib/retention/policy";
import { useDatabase } from "../support/database";
import { SUME_SECRET } from "../support/signed-webhook";
import { addDestination, arrive, contentOf, forwardOf, setForwards, tablesHolding } from "./support";

useDatabase({ SUME_WEBHOOK_SECRET: SUME_SECRET, LANDFALL_LOG_LEVEL: "silent" });

/** A job with its content in every place that can hold some. */
async function fullJob(jobId: string) {
  const text = contentOf(jobId);
  for (const options of [{}, {}, { secret: "wrong" }, { event: "job.something_new" }])
    await arrive(jobId, 0, options);
  await db().job.updateMany({
    where: { jobId },
    data: { metadata: { note: text }, outputs: [{ url: text }] },
  });
  await db().event.updateMany({
    where: { jobId },
    data: { pollBody: Buffer.from(JSON.stringify({ text })) },
  });
  await db().$executeRaw`
    INSERT INTO forward_attempts (destination_id, forward_id, number, at, duration_ms, reply, resend)
    SELECT destination_id, id, 1, now(), 1, ${text}, false FROM forwards WHERE job_id = ${jobId}`;
  await foldChanges();
}

async function traces(jobId: string) {
  await foldChanges();
  return tablesHolding(contentOf(jobId));
}

test("erasing leaves a job's content in no table, and other jobs as they were", async () => {
  const { id } = await addDestination();
  await fullJob("job_erased");
  await fullJob("job_other");
  await setForwards("delivered");
  const everywhere = ["deliveries", "events", "forward_attempts", "job_summaries", "jobs"];
  expect(await traces("job_erased")).toEqual(everywhere);

  expect((await eraseJob("sume", "job_erased")).state).toBe("erased");
  expect(await traces("job_erased")).toEqual([]);
  expect(await traces("job_other")).toEqual(everywhere);
  expect(await db().job.findFirst({ where: { jobId: "job_erased" } })).toMatchObject({
    outcome: "failed",
    duplicates: 1,
    error: null,
  });

  expect((await arrive("job_erased", 0)).verdict).toBe("duplicate");
  expect(await traces("job_erased")).toEqual([]);
  await deleteDestination(id);
});

test.each(["delivered", "deleted"])(
  "erasing waits for a dead forward, and finishes once it is %s",
  async (ending) => {
    const jobId = `job_${ending}`;
    const { id } = await addDestination();
    await fullJob(jobId);
    await setForwards("dead");
    const complete = await forwardOf(jobId);

    await eraseJob("sume", jobId);
    await setAges({ jobDays: null });
    await finishErasures();
    expect((await readErasure("sume", jobId)).state).toBe("waiting");
    expect(await forwardOf(jobId)).toEqual({ ...complete, revision: complete.revision + 1 });
    expect(await db().delivery.count({ where: { jobId, body: { not: null } } })).toBe(1);

    await (ending === "delivered" ? setForwards("delivered") : deleteDestination(id));
    await finishErasures();
    expect((await readErasure("sume", jobId)).state).toBe("erased");
    expect(await traces(jobId)).toEqual([]);
    if (ending === "delivered") await deleteDestination(id);
  },
);

test("a new event of an erased job is forwarded whole, and then erased", async () => {
  const { id } = await addDestination();
  await expectNamedJobs([{ source: "sume", jobId: "job_late" }]);
  const { erasedAt } = await eraseJob("sume", "job_late");
  await arrive("job_late", 0);
  await finishErasures();
  expect((await readErasure("sume", "job_late")).state).toBe("waiting");
  expect(await forwardOf("job_late")).toMatchObject({
    error: { message: contentOf("job_late") },
    raw: { job_id: "job_late" },
  });

  await arrive("job_late", 0, { secret: "wrong" });
  await finishErasures();
  expect(await db().delivery.count({ where: { jobId: "job_late", verdict: "rejected" } })).toBe(0);

  await setForwards("delivered");
  await finishErasures();
  expect(await readErasure("sume", "job_late")).toEqual({ state: "erased", erasedAt });
  expect(await traces("job_late")).toEqual([]);
  await deleteDestination(id);
});

test("another sender's job with the same id, and a job that only mentions it, are left alone", async () => {
  await arrive("job_shared", 0);
  const padding = "x".repeat(MAX_CLAIM_BODY_BYTES);
  const others = [
    await arrive("job_shared", 0, { slug: "theirs", secret: "their secret", fields: { whose: "theirs" } }),
    await arrive("job_shared", 0, {
      slug: "openrouter",
      secret: "their secret",
      fields: { whose: "theirs" },
    }),
    await arrive("job_child", 0, { secret: "wrong", fields: { parent_id: "job_shared", padding } }),
  ];
  await eraseJob("sume", "job_shared");
  const id = { in: others.map(({ deliveryId }) => deliveryId) };
  expect(await db().delivery.count({ where: { id, body: { not: null } } })).toBe(3);
});
