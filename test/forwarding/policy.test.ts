import { expect, test } from "vitest";
import { type Breaker, breakerAfter, forwardAfter, retryFrom } from "@/lib/forwarding/policy";

const NOW = new Date("2027-01-02T08:00:00Z");
const at = (seconds: number) => new Date(NOW.getTime() + seconds * 1000);
const DAY = 86_400;

const SUCCESS = { error: null, connected: true, retryAfterSeconds: null };
const REFUSAL = { ...SUCCESS, error: "Answered 500" };
const LIMITED = { ...REFUSAL, retryAfterSeconds: 600 };
const NO_CONNECTION = { ...REFUSAL, error: "Connection refused", connected: false };

const UNTRIED = { failures: 0, failingSince: null };
const failing = (failures: number, since: number) => ({ failures, failingSince: at(since) });

test.each([
  ["a success", UNTRIED, SUCCESS, { state: "delivered" }],
  [
    "a first failure",
    UNTRIED,
    REFUSAL,
    { state: "retrying", ...failing(1, 0), dueAt: at(5), notBefore: null },
  ],
  ["a fourth failure", failing(3, -35), REFUSAL, { state: "retrying", ...failing(4, -35), dueAt: at(40) }],
  ["Retry-After", UNTRIED, LIMITED, { state: "retrying", dueAt: at(600), notBefore: at(600) }],
  ["a failure at three days", failing(80, -3 * DAY), REFUSAL, { state: "retrying" }],
  ["a failure after three days", failing(80, -3 * DAY - 1), REFUSAL, { state: "dead" }],
  ["a success after three days", failing(80, -4 * DAY), SUCCESS, { state: "delivered" }],
])("a forward after %s", (_, forward, attempt, expected) => {
  expect(forwardAfter(forward, attempt, NOW, 0.5)).toMatchObject(expected);
});

const CLOSED: Breaker = { ...UNTRIED, lastError: null, lastDeliveredAt: at(-100), probeAt: null };
const closed = (failures: number, since: number) => ({ ...CLOSED, ...failing(failures, since) });
const open = (since: number) => ({ ...closed(30, since), probeAt: at(-1) });

test.each([
  [
    "a first failure",
    CLOSED,
    UNTRIED,
    REFUSAL,
    { ...failing(1, 0), lastError: "Answered 500", probeAt: null },
  ],
  ["the 19th failure", closed(18, -2), UNTRIED, REFUSAL, { ...failing(19, -2), probeAt: null }],
  ["the 20th failure", closed(19, -2), UNTRIED, REFUSAL, { ...failing(20, -2), probeAt: at(1) }],
  ["a probe that fails after a minute", open(-60), UNTRIED, REFUSAL, { probeAt: at(3) }],
  ["a probe that fails after a day", open(-DAY), UNTRIED, REFUSAL, { probeAt: at(10) }],
  ["a retry that fails", open(-60), failing(2, -50), REFUSAL, { failures: 31, probeAt: at(-1) }],
  ["a retry that is told to wait", open(-60), failing(2, -50), LIMITED, { probeAt: at(600) }],
  ["a success", open(-60), UNTRIED, SUCCESS, { ...UNTRIED, probeAt: null, lastDeliveredAt: NOW }],
  ["a forward that fails while others succeed", CLOSED, failing(5, -200), REFUSAL, CLOSED],
  ["the same forward finding no connection", CLOSED, failing(5, -200), NO_CONNECTION, failing(1, 0)],
])("the circuit breaker after %s", (_, breaker, forward, attempt, expected) => {
  expect(breakerAfter(breaker, forward, attempt, NOW)).toMatchObject(expected);
});

test.each([
  ["no failure", CLOSED, null],
  ["a moment's failure", closed(3, -2), null],
  ["an outage", closed(3, -60), at(-60)],
  ["a breaker that has just opened", open(-2), at(-2)],
  ["a breaker that has been open for a minute", open(-60), new Date(0)],
])("the retries that a success after %s brings forward", (_, breaker, since) => {
  expect(retryFrom(breaker, NOW)).toEqual(since);
});
