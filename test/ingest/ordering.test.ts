import fc from "fast-check";
import { expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { newDeliveryId } from "@/lib/ingest/delivery-id";
import { storeArrivals } from "@/lib/ingest/store";
import { jobEvent } from "@/lib/providers/shared/events";
import { type JobEvent, OUTPUTS_DELETED } from "@/lib/providers/types";
import { requireSource, sourcesChanged } from "@/lib/sources/cache";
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

async function stateOf(id: string) {
  const {
    jobId,
    seq,
    createdAt,
    updatedAt,
    outcomeArrivedAt,
    eventKey,
    outcomeKey,
    searchText,
    revision,
    ...state
  } = (await jobNamed(id))!;
  return state;
}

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

      expect(await stateOf(second)).toEqual(await stateOf(first));
    }),
    { seed: 20270102, numRuns: 80 },
  );
});

const link = (name: string, expiresAt: string | null) => [
  { url: `https://files.example.test/${name}`, kind: "video" as const, expiresAt, needsKey: false },
];

/** What a webhook or a poll may say of one event. Each has links and an error of its own. */
const readingOf = (origin: string, expiries: (string | null)[]) =>
  fc
    .record({
      degraded: fc.boolean(),
      overflow: fc.boolean(),
      occurredAt: fc.constantFrom(null, new Date(EARLY)),
      model: fc.constantFrom(null, "acme/a"),
      costUsd: fc.constantFrom(null, 0.25),
      outputs: fc.constantFrom([], ...expiries.map((expiry) => link(origin, expiry))),
    })
    .map((facts) => ({ ...facts, error: facts.degraded ? { message: `${origin} lacks some` } : null }));

test("a job's details are the same whether its webhook or its poll comes first", async () => {
  const source = await requireSource("openrouter");
  const past = "2020-01-01T00:00:00.000Z";
  const webhooks = readingOf("webhook", [null, past, "2998-01-01T00:00:00.000Z"]);
  const deleted = { degraded: true, error: { message: "Deleted", code: OUTPUTS_DELETED } };
  const polls = fc.oneof(
    {
      weight: 4,
      arbitrary: readingOf("poll", [null, past, "2997-01-01T00:00:00.000Z", "2999-01-01T00:00:00.000Z"]),
    },
    { weight: 1, arbitrary: fc.constant(deleted) },
  );
  let run = 0;
  await fc.assert(
    fc.asyncProperty(webhooks, polls, async (webhook, poll) => {
      async function stateAfter(...readings: Partial<JobEvent>[]) {
        const jobId = `read_${run++}`;
        for (const facts of readings) {
          const event = jobEvent(facts.degraded ? "degraded" : "completed", {
            ...facts,
            jobId,
            kind: "video",
            dedupeKey: jobId,
            rawEvent: "completed",
          });
          const [body, at] = [Buffer.from("{}"), new Date()];
          const delivery = {
            id: newDeliveryId(at),
            receivedAt: at,
            sentTo: null,
            headers: "{}",
            body,
            bodySize: 2,
          };
          const origin = facts === poll ? { poll: { body, at } } : { delivery };
          await storeArrivals([{ source, reading: { ok: true, event }, ...origin }], db());
        }
        // These say which came first.
        const { via, duplicates, eventRank, modelRank, ...details } = await stateOf(jobId);
        return details;
      }
      const details = await stateAfter(webhook, poll);
      expect(await stateAfter(poll, webhook)).toEqual(details);
      expect(await stateAfter(webhook, poll, webhook, poll)).toEqual(details);
      expect(details.degraded).toBe(webhook.degraded || (poll !== deleted && poll.degraded));
    }),
    { seed: 20270103, numRuns: 100 },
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
