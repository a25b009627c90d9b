import fc from "fast-check";
import { expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { sourcesChanged } from "@/lib/sources/cache";
import { useDatabase } from "../support/database";
import { deliver, jobNamed, outcomeChanges, SECRETS, video } from "./support";

useDatabase(SECRETS);

const EARLY = "2027-01-02T08:00:00Z";
const LATE = "2027-01-02T09:00:00Z";

const events = fc.uniqueArray(
  fc.record({
    status: fc.constantFrom("completed", "failed", "cancelled", "expired"),
    createdAt: fc.constantFrom(undefined, EARLY, LATE),
    model: fc.constantFrom(null, "acme/a", "acme/b"),
    cost: fc.constantFrom(null, 0, 0.25, 3),
  }),
  { selector: (event) => event.status, minLength: 2 },
);

test("a job's state is the same for every order of its events, sent one by one or all at once", async () => {
  let run = 0;
  const inAnyOrder = events.chain((list) =>
    fc.tuple(fc.constant(list), fc.shuffledSubarray(list, { minLength: list.length })),
  );
  await fc.assert(
    fc.asyncProperty(inAnyOrder, async ([list, shuffled]) => {
      const [first, second] = [`job_${run++}`, `job_${run++}`];
      const send = (id: string, { status, createdAt, model, cost }: any) =>
        deliver(
          "openrouter",
          video(id, status, createdAt, { model, usage: { cost }, error: `it ${status}` }),
        );
      for (const event of list) await send(first, event);
      await Promise.all(shuffled.map((event) => send(second, event)));

      const stateOf = async (id: string) => {
        const { outcome, rawEvent, occurredAt, model, costUsd, error, conflicting, duplicates } =
          (await jobNamed(id))!;
        return { outcome, rawEvent, occurredAt, model, costUsd, error, conflicting, duplicates };
      };
      expect(await stateOf(second)).toEqual(await stateOf(first));
    }),
    { seed: 20270102, numRuns: 80 },
  );
});

test.each([
  ["the later event", ["completed", EARLY], ["cancelled", LATE], "canceled"],
  ["an event with a time", ["completed", undefined], ["cancelled", EARLY], "canceled"],
  ["completed, in a tie with failed,", ["completed", EARLY], ["failed", EARLY], "completed"],
  ["failed, in a tie with canceled,", ["cancelled", EARLY], ["failed", EARLY], "failed"],
])("%s sets the outcome, and the job is marked as conflicting", async (name, one, other, outcome) => {
  for (const [status, createdAt] of [one, other])
    await deliver("openrouter", video(name, status!, createdAt));
  expect(await jobNamed(name)).toMatchObject({ outcome, conflicting: true });
});

test("only an event that sets or changes the outcome is passed on", async () => {
  await deliver("openrouter", video("changes", "failed", EARLY));
  await deliver("openrouter", video("changes", "expired", LATE));
  await deliver("openrouter", video("changes", "cancelled", EARLY));
  expect(await outcomeChanges("changes")).toBe(1);
  await deliver("openrouter", video("changes", "completed", LATE));
  expect(await outcomeChanges("changes")).toBe(2);
});

test("changing what expired means affects later events only", async () => {
  await deliver("openrouter", video("before", "expired", EARLY));
  await db().source.update({ where: { slug: "openrouter" }, data: { expiredAs: "canceled" } });
  sourcesChanged();
  await deliver("openrouter", video("before", "expired", EARLY));
  await deliver("openrouter", video("after", "expired", EARLY));
  expect(await jobNamed("before")).toMatchObject({ outcome: "failed", conflicting: false, duplicates: 1 });
  expect(await jobNamed("after")).toMatchObject({ outcome: "canceled" });
});
