import { addSeconds } from "date-fns/addSeconds";
import { expect, test } from "vitest";
import { concurrencyAfter } from "@/lib/polling/concurrency";
import { type Trouble, troubleAfter } from "@/lib/polling/pause-policy";
import { NotPollable, type Polled, type Schedule, scheduleAfter } from "@/lib/polling/policy";
import { ProviderApiError, type ProviderFailure } from "@/lib/providers/api-error";

const now = new Date("2027-01-02T12:00:00Z");
const at = (seconds: number) => addSeconds(now, seconds);
const secondsUntil = (time?: Date | null) => time && Math.round((time.getTime() - now.getTime()) / 1000);
const NO_JITTER = 0.5;

const running: Polled = { finished: false, status: "running", retryAfterSeconds: null };
const failed = (failure: ProviderFailure, retryAfter?: number) =>
  new ProviderApiError(failure, failure, null, retryAfter);
const overdue: Schedule = { reason: "expected", attempts: 0, lastError: null, overdueAt: at(-1) };
const refused = { attempts: 4, lastError: "not_found" };
const early = { overdueAt: at(600), maxGapSeconds: 300 };

test.each<[string, Partial<Schedule>, Polled, attempts: number, wait: number | null]>([
  ["the first poll", {}, running, 1, 5],
  ["the fourth", { attempts: 3 }, running, 4, 40],
  ["the last but one", { attempts: 298 }, running, 299, 522],
  ["the last", { attempts: 299 }, running, 300, null],
  ["an overflow's first", { reason: "overflow" }, failed("timeout"), 1, 1],
  ["the last for details", { reason: "details", attempts: 19 }, failed("timeout"), 20, null],
  ["a wait that the provider asks for", {}, { ...running, retryAfterSeconds: 90 }, 1, 90],
  ["a 503 with Retry-After", {}, failed("unavailable", 30), 1, 30],
  ["a refused key", { attempts: 299 }, failed("unauthorized"), 299, 0],
  ["a rate limit", { attempts: 299 }, failed("rate_limited", 60), 299, 0],
  ["a fourth 404", { ...refused, attempts: 3 }, failed("not_found"), 4, 40],
  ["a fifth 404", refused, failed("not_found"), 5, null],
  ["a first 404 at the fifth poll", { attempts: 4 }, failed("not_found"), 5, 80],
  ["a fifth 404 for an overflow", { ...refused, reason: "overflow" }, failed("not_found"), 5, 16],
  ["a fifth 500", { attempts: 4, lastError: "unavailable" }, failed("unavailable"), 5, 80],
  ["a job that cannot be polled", {}, new NotPollable("No model."), 0, null],
  ["an early poll", early, running, 0, 300],
  ["an early poll near the deadline", { ...early, overdueAt: at(20) }, running, 0, 20],
  ["an early 404", { ...early, ...refused }, failed("not_found"), 4, 300],
  ["an early job that cannot be polled", early, new NotPollable("No model."), 0, 300],
  ["a late poll where results are soon deleted", { attempts: 50, maxGapSeconds: 300 }, running, 51, 261],
])("the schedule after %s", (_, before, polled, attempts, wait) => {
  const after = scheduleAfter({ ...overdue, ...before }, polled, now, NO_JITTER);
  expect([after.attempts, secondsUntil(after.dueAt)]).toEqual([attempts, wait]);
});

test.each([
  [undefined, 600],
  [300, 300],
])("jitter never takes a wait past the longest (%s)", (maxGapSeconds, longest) => {
  const { dueAt } = scheduleAfter({ ...overdue, attempts: 200, maxGapSeconds }, running, now, 1);
  expect(secondsUntil(dueAt)).toBe(longest);
});

const failing: Trouble = { problem: "unavailable", problemAt: at(-10), failuresInARow: 4, pausedUntil: null };
const limited = { problem: "rate_limited", pausedUntil: at(100) };
const meanwhile = { problemAt: at(-1) };

test.each<[string, Partial<Trouble> | null, ProviderApiError, failures: number, pause: number | null]>([
  ["a first 500", null, failed("unavailable"), 1, null],
  ["a first 503 with Retry-After", null, failed("unavailable", 7), 1, 7],
  ["a fifth 500", {}, failed("unavailable"), 5, 1],
  ["an eighth", { failuresInARow: 7 }, failed("timeout"), 8, 8],
  ["a thousandth", { failuresInARow: 999 }, failed("malformed"), 1000, 52],
  ["a 500 that was under way with the last", meanwhile, failed("unavailable"), 4, null],
  ["the same, with a success between", { ...meanwhile, failuresInARow: 0 }, failed("unavailable"), 1, null],
  ["a first 401", null, failed("unauthorized"), 1, 5],
  ["a hundredth 401", { failuresInARow: 99 }, failed("unauthorized"), 100, 261],
  ["a 429", null, failed("rate_limited"), 1, 15],
  ["a 429 with Retry-After", null, failed("rate_limited", 120), 1, 120],
  ["a 429 that asks for less than the last", limited, failed("rate_limited", 2), 5, 100],
])("the source's pause after %s", (_, before, error, failures, pause) => {
  const after = troubleAfter(
    before && { ...failing, ...before },
    error,
    { startedAt: at(-2), now },
    NO_JITTER,
  );
  expect([after?.failuresInARow, secondsUntil(after?.pausedUntil)]).toEqual([failures, pause]);
});

test("no other failure replaces a wait that the provider asked for", () => {
  expect(troubleAfter({ ...failing, ...limited }, failed("timeout"), { startedAt: at(-2), now })).toBeNull();
});

test.each<[string, before: number, Polled, secondsPerPoll: number, after: number]>([
  ["an answer", 4, running, 0.05, 5],
  ["a 404", 4, failed("not_found"), 0.05, 5],
  ["an answer at the most that the rate needs", 100, running, 0.05, 100],
  ["an answer from a provider with a low rate", 9, running, 0.6, 9],
  ["a failure", 100, failed("unavailable"), 0.05, 50],
  ["a failure at the fewest", 4, failed("unauthorized"), 0.05, 4],
  ["no call", 10, new NotPollable("No model."), 0.05, 10],
])("polls at once after %s", (_, before, polled, secondsPerPoll, after) => {
  expect(concurrencyAfter(before, polled, secondsPerPoll)).toBe(after);
});
