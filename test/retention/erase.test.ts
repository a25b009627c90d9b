import { expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { deleteDestination } from "@/lib/forwarding/destinations";
import { foldChanges } from "@/lib/jobs/summaries/fold";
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
  expect(await traces("job_erased")).toEqual(["deliveries"]);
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
    expect(await forwardOf(jobId)).toEqual(complete);
    expect(await db().delivery.count({ where: { jobId, body: { not: null } } })).toBe(1);

    await (ending === "delivered" ? setForwards("delivered") : deleteDestination(id));
    await finishErasures();
    expect((await readErasure("sume", jobId)).state).toBe("erased");
    expect(await traces(jobId)).toEqual([]);
    if (ending === "delivered") await deleteDestination(id);
  },
);
