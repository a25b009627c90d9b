import { expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { requireJob } from "@/lib/jobs/detail";
import { expectNamedJobs } from "@/lib/polling/expect";
import { deleteJob } from "@/lib/retention/delete-job";
import { useDatabase } from "../support/database";
import { SUME_SECRET } from "../support/signed-webhook";
import { arrive, tablesHolding } from "./support";

useDatabase({ SUME_WEBHOOK_SECRET: SUME_SECRET, LANDFALL_LOG_LEVEL: "silent" });

test("a job with no event is deleted without a trace, once", async () => {
  await expectNamedJobs([{ source: "sume", jobId: "job_mistyped" }]);
  expect(await deleteJob("sume", "job_mistyped")).toEqual({ source: "sume", jobId: "job_mistyped" });
  expect(await tablesHolding("job_mistyped")).toEqual([]);
  await expect(deleteJob("sume", "job_mistyped")).rejects.toMatchObject({ code: "not_found" });
});

test("its rejected deliveries stay and count if the job comes, which then cannot be deleted", async () => {
  await arrive("job_real", 0, { secret: "wrong" });
  await expectNamedJobs([{ source: "sume", jobId: "job_real" }]);
  await deleteJob("sume", "job_real");
  expect(await db().delivery.count({ where: { jobId: "job_real" } })).toBe(1);

  await arrive("job_real", 0);
  await expect(deleteJob("sume", "job_real")).rejects.toMatchObject({ code: "conflict" });
  expect((await requireJob("sume", "job_real")).job).toMatchObject({ outcome: "failed", retries: 1 });
});
