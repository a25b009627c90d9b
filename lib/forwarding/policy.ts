import { addSeconds } from "date-fns/addSeconds";
import { differenceInSeconds } from "date-fns/differenceInSeconds";
import { LONGEST_WAIT_SECONDS } from "@/lib/http/retry-after";
import { backoffSeconds } from "@/lib/work/backoff";
import type { Posted } from "./post";

const RETRIES = { firstSeconds: 5, longestSeconds: LONGEST_WAIT_SECONDS };
export const GIVE_UP_AFTER_SECONDS = 3 * 86_400;

/** After this many failures in a row the circuit breaker opens: untried forwards go one at a time, as probes. */
const FAILURES_TO_OPEN = 20;
const LONG_OUTAGE_SECONDS = 60;

type Attempt = Pick<Posted, "error" | "connected" | "retryAfterSeconds">;

/** A forward's failures since it was queued or resent. */
export interface Failing {
  failures: number;
  failingSince: Date | null;
}

export interface Breaker extends Failing {
  lastError: string | null;
  lastDeliveredAt: Date | null;
  /** Set while the breaker is open: the next probe goes no sooner. */
  probeAt: Date | null;
}

export function forwardAfter(forward: Failing, attempt: Attempt, now: Date, random?: number) {
  if (attempt.error === null) return { state: "delivered", failures: forward.failures } as const;
  const failures = forward.failures + 1;
  const failingSince = forward.failingSince ?? now;
  const asked = attempt.retryAfterSeconds;
  return {
    state: differenceInSeconds(now, failingSince) > GIVE_UP_AFTER_SECONDS ? "dead" : "retrying",
    failures,
    failingSince,
    dueAt: addSeconds(now, backoffSeconds(RETRIES, failures, asked, random)),
    notBefore: asked ? addSeconds(now, asked) : null,
  } as const;
}

export function breakerAfter(breaker: Breaker, forward: Failing, attempt: Attempt, now: Date): Breaker {
  if (attempt.error === null) {
    return { ...breaker, failures: 0, failingSince: null, probeAt: null, lastDeliveredAt: now };
  }
  // The app has taken others since this one began to fail, so the trouble is the forward's own.
  const { lastDeliveredAt } = breaker;
  if (attempt.connected && lastDeliveredAt && (forward.failingSince ?? now) < lastDeliveredAt) return breaker;

  const failures = breaker.failures + 1;
  const failingSince = breaker.failingSince ?? now;
  const gap = Math.min(Math.max(1, differenceInSeconds(now, failingSince) / 20), 10);
  // Retries keep their own times, and must not keep putting off the next probe.
  const keepsProbe = breaker.probeAt && forward.failures > 0 && !attempt.retryAfterSeconds;
  const nextProbe = keepsProbe
    ? breaker.probeAt
    : addSeconds(now, Math.max(gap, attempt.retryAfterSeconds ?? 0));
  const probeAt = failures < FAILURES_TO_OPEN ? null : nextProbe;
  return { ...breaker, failures, failingSince, lastError: attempt.error, probeAt };
}

/**
 * When a destination in this state answers again, the forwards that began to fail at or after the returned time
 * are due at once. Earlier ones join them only after a long outage, or an app that flaps would undo their backoff.
 */
export function retryFrom({ probeAt, failingSince }: Breaker, now: Date): Date | null {
  const seconds = failingSince ? differenceInSeconds(now, failingSince) : 0;
  if (probeAt) return seconds >= LONG_OUTAGE_SECONDS ? new Date(0) : failingSince;
  return seconds >= RETRIES.firstSeconds ? failingSince : null;
}
