import fc from "fast-check";
import { expect, test } from "vitest";
import { foldSteps } from "@/components/job/fold-steps";
import { titleOfJob } from "@/components/job/job-title";
import {
  type Delivery,
  formatGap,
  type History,
  inProviderOrder,
  type JobForward,
  type Step,
  stepsOf,
} from "@/components/job/steps";
import type { Job } from "@/lib/jobs/schemas";

const SEEDED = { seed: 20270108 };
const at = (second: number) => new Date(Date.UTC(2027, 0, 4, 12, 0, second)).toISOString();

const NOTHING: History = {
  submittedAt: null,
  startedAt: null,
  endedAt: null,
  expectedAt: null,
  filesKeptAt: null,
  events: [],
  deliveries: [],
  nextDeliveryCursor: null,
  redeliveries: [],
  polling: null,
  forwards: [],
};

type Arrival = { second: number; event: "start" | "end" | null; stated?: number };

/** Each event's first delivery is accepted. One without an event is rejected. */
function arrived(arrivals: Arrival[]): Pick<History, "deliveries" | "events"> {
  const events: History["events"] = [];
  const deliveries = arrivals
    .toSorted((one, other) => one.second - other.second)
    .map(({ second, event, stated }, index): Delivery => {
      const id = `delivery-${index}`;
      const times = { receivedAt: at(second), occurredAt: stated === undefined ? null : at(stated) };
      const isNew = event !== null && !events.some(({ dedupeKey }) => dedupeKey === event);
      if (isNew) {
        const decides = event === "end";
        events.push({
          ...times,
          dedupeKey: event,
          rawEvent: event,
          outcome: decides ? "completed" : "pending",
          via: "webhook",
          deliveryId: id,
          hasPollReply: false,
          decides,
        });
      }
      const verdict = isNew ? "accepted" : event ? "duplicate" : "rejected";
      return {
        ...times,
        id,
        verdict,
        reason: null,
        firstVerdict: null,
        recoveredAt: null,
        rawEvent: event,
        dedupeKey: event,
      };
    });
  return { events, deliveries: deliveries.toReversed() };
}

function forward(state: JobForward["state"], queued: number, attempts: number[]): JobForward {
  const keyAttempts = attempts.map((second, index) => ({ number: index + 1, at: at(second) }));
  return { id: "1", state, queuedAt: at(queued), keyAttempts } as JobForward;
}

const second = fc.integer({ min: 0, max: 30 });
const anyClock = fc.option(fc.integer({ min: -60, max: 90 }).map(at));
const histories = fc
  .record({
    submittedAt: anyClock,
    startedAt: anyClock,
    endedAt: anyClock,
    expectedAt: fc.option(second.map(at)),
    filesKeptAt: fc.option(second.map(at)),
    arrivals: fc.array(fc.record({ second, event: fc.constantFrom("start", "end", null), stated: second }), {
      maxLength: 80,
      size: "max",
    }),
    attempts: fc.uniqueArray(second, { maxLength: 4 }),
  })
  .map(
    ({ arrivals, attempts, ...times }): History => ({
      ...NOTHING,
      ...times,
      ...arrived(arrivals),
      submittedAt: times.submittedAt ?? times.expectedAt,
      forwards: [
        forward(
          "retrying",
          0,
          attempts.toSorted((one, other) => one - other),
        ),
      ],
    }),
  );

const PROVIDER_KINDS = ["submitted", "started", "ended"];
const kindsOf = (steps: Step[]) => steps.map(({ kind }) => kind);

test("whatever the provider's clock says, the story is whole and in order, and no time or gap is invented", () => {
  fc.assert(
    fc.property(histories, (history) => {
      const steps = stepsOf(history);
      expect(new Set(steps.map(({ key }) => key)).size).toBe(steps.length);
      const given = JSON.stringify(history);
      expect(steps.filter((step) => !given.includes(step.at))).toEqual([]);
      expect(steps.filter(({ kind }) => kind === "delivery").map(({ key }) => key)).toEqual(
        history.deliveries.map(({ id }) => id).toReversed(),
      );

      const own = steps.filter(({ kind }) => !PROVIDER_KINDS.includes(kind)).map((step) => step.at);
      expect(own).toEqual(own.toSorted());

      const outcome = history.events.find(({ decides }) => decides)?.deliveryId;
      const { submittedAt, expectedAt, startedAt, endedAt } = history;
      const causes = [
        submittedAt !== expectedAt && "submitted",
        startedAt && "started",
        endedAt && "ended",
        outcome,
      ].filter(Boolean);
      expect(steps.map(({ key }) => key).filter((key) => causes.includes(key))).toEqual(causes);

      const gaps = steps.map((step, index) => Date.parse(step.at) - Date.parse(steps[index - 1]?.at ?? ""));
      expect(steps.map(({ gapMs }) => gapMs)).toEqual(gaps.map((gap) => (gap >= 0 ? gap : null)));
    }),
    SEEDED,
  );
});

test("the provider's order is by its times, and then by arrival", () => {
  fc.assert(
    fc.property(histories, (history) => {
      const steps = stepsOf(history);
      const arrivals = history.deliveries.toReversed();
      const wanted = arrivals.toSorted((one, other) => one.occurredAt!.localeCompare(other.occurredAt!));
      const differs = wanted.some((delivery, index) => delivery !== arrivals[index]);
      expect(inProviderOrder(steps)?.map((step) => [step.key, step.at])).toEqual(
        differs ? wanted.map(({ id, occurredAt }) => [id, occurredAt]) : undefined,
      );
    }),
    SEEDED,
  );
});

test("folding loses and moves nothing, stays short, and hides neither the outcome nor an open step", () => {
  fc.assert(
    fc.property(histories, fc.nat(), (history, pick) => {
      const steps = stepsOf(history);
      const open = steps[pick % steps.length]!;
      const rows = foldSteps(steps, new Set([open.key]));
      expect(rows.flat().map(({ key }) => key)).toEqual(steps.map(({ key }) => key));
      expect(rows.length).toBeLessThanOrEqual(45);
      const shown = rows.flatMap((row) => (Array.isArray(row) ? [] : row.key));
      expect(shown).toContain(open.key);
      expect(shown).toContain(history.events.find(({ decides }) => decides)?.deliveryId ?? open.key);
    }),
    SEEDED,
  );
});

test("hundreds of duplicates take a few rows, with the first webhook though it is on another page", () => {
  const { events, deliveries } = arrived(
    Array.from({ length: 500 }, (_, second) => ({ second, event: "end" })),
  );
  const steps = stepsOf({
    ...NOTHING,
    events,
    deliveries: deliveries.slice(0, 100),
    nextDeliveryCursor: "more",
  });
  expect(
    foldSteps(steps, new Set()).map((row) => (Array.isArray(row) ? row.length : [row.key, row.gapMs])),
  ).toEqual([["delivery-0", null], ["earlier", null], ["delivery-400", null], 98, ["delivery-499", 1_000]]);
});

test("a webhook, its file and its forward in one millisecond follow from each other, and a resend waits last", () => {
  const steps = stepsOf({
    ...NOTHING,
    ...arrived([{ second: 5, event: "end" }]),
    submittedAt: at(0),
    expectedAt: at(0),
    endedAt: at(5),
    filesKeptAt: at(5),
    forwards: [forward("pending", 9, [5])],
  });
  expect(kindsOf(steps)).toEqual(["expected", "ended", "delivery", "kept", "forward", "forward"]);
  expect(steps.at(-1)).toMatchObject({ at: at(9), attempt: undefined, isLatest: true });
});

test("gaps are spelled in the units that matter", () => {
  expect([42, 3_200, 185_000, 7_800_000, 273_600_000].map(formatGap).join(" ")).toBe(
    "+42ms +3.2s +3m 05s +2h 10m +3d 4h",
  );
});

const made = (...kinds: string[]) => kinds.map((kind) => ({ kind, role: "main" }));

test.each([
  [
    "Video for acme",
    {
      outputs: [...made("video"), { kind: "image", role: "side" }],
      metadata: { user: "ann", Customer: "acme" },
    },
  ],
  ["2 images for user 42", { outputs: made("image", "image"), metadata: { user_id: 42 } }],
  [
    "2 files from flux",
    { outputs: made("image", "video"), metadata: { user_agent: "curl", customer: { id: 1 } } },
  ],
  ["Batch from flux", { outputs: made("file", "file"), kind: "batch" }],
  ["Completed job from studio", { model: null, kind: "constructor" }],
  [
    "Failed video for Acme Ltd",
    { outcome: "failed", kind: "video", metadata: { customerId: "cus_1", customerName: "Acme Ltd" } },
  ],
  ["Pending job from flux", { outcome: "pending", rawEvent: "processing" }],
  ["Expected job from flux", { outcome: "pending" }],
  ["Overdue job from flux", { outcome: "pending", watch: "overdue" }],
  ["Erased job from flux", { erasedAt: at(0) }],
  ["Partly erased job from flux", { erasedAt: at(0), prompt: "A kite" }],
  [`Completed job for ${"🙂".repeat(59)}…`, { metadata: { customer: "🙂".repeat(200) } }],
])("a job is headed %s", (title, fields) => {
  const plain = { source: "studio", model: "flux", outcome: "completed", outputs: [], metadata: null };
  expect(titleOfJob({ ...plain, ...fields } as unknown as Job)).toBe(title);
});
