import { expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { requireApiAccess } from "@/lib/polling/api-access";
import { pollJob } from "@/lib/polling/poll-job";
import type { Cause } from "@/lib/simulators/types";
import { jobOf, pollLater, useSimulatedSources } from "../polling/support";

const simulatedSource = useSimulatedSources();

test.each<[string, object, Cause, string, boolean]>([
  ["knows more", { code: "generation_rejected" }, "content_policy", "content_policy", false],
  ["disagrees", { code: "generation_rejected", retryable: false }, "timeout", "timeout", true],
  ["alone has a code", {}, "billing", "billing", false],
  [
    "gives a bare refusal",
    { public_reason: "content_policy_rejected" },
    "invalid_input",
    "content_policy",
    false,
  ],
])(
  "an error's category is the same in either order when the poll %s",
  async (_, flags, cause, category, retryable) => {
    const { sim, source } = await simulatedSource("sume");
    const message = "It was not made.";
    const [early, late] = [1, 2].map(() => sim.createJob({ ending: "failed", cause, error: message }));
    const send = (job_id: string) =>
      sim.send(sim.sign(JSON.stringify({ event: "job.failed", job_id, error: { message, ...flags } })));

    await send(early.id);
    await pollLater(source);
    await send(early.id);

    const now = new Date();
    await db().job.create({ data: { sourceId: source.id, jobId: late.id, createdAt: now, updatedAt: now } });
    await pollJob(requireApiAccess(source), late.id);
    await send(late.id);

    for (const { id } of [early, late]) {
      expect((await jobOf(source, id)).error).toEqual({
        message,
        code: expect.any(String),
        category,
        retryable,
      });
    }
  },
);

test("a completed fal job that names its model is read for its seconds of compute, and no other is", async () => {
  const { sim, source } = await simulatedSource("fal");
  const finishedAt = new Date();
  const fields = {
    ending: "completed",
    createdAt: new Date(finishedAt.getTime() - 2500),
    finishedAt,
  } as const;
  const named = sim.createJob({ ...fields, query: { model: "fal-ai/flux/dev" } });
  const unnamed = sim.createJob(fields);
  await Promise.all([sim.deliver(named), sim.deliver(unnamed)]);
  await pollLater(source);
  expect(Number((await jobOf(source, named.id)).computeSeconds)).toBe(2.5);
  expect(sim.calls.filter(({ path }) => path.includes(unnamed.id))).toEqual([]);
  expect(await db().poll.count()).toBe(0);
});
