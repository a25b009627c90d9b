import { ProviderApiError } from "@/lib/providers/api-error";
import type { ApiAccess } from "./api-access";
import { fingerprintOf, secondsPerCall } from "./budget";
import { isRequestsOwn } from "./pause-policy";
import { NotPollable, type Polled } from "./policy";

const AT_FIRST = 4;
/** Polls that take up to this long can keep to the steady rate. */
const SLOW_POLL_SECONDS = 5;
/** A key may have been revoked since. */
const FORGET_AFTER_MS = 15_000;

const latest = new Map<number, { fingerprint: string; concurrency: number; at: number }>();

/** Slow start: each answer allows one more poll at once, and each failure halves them. */
export function concurrencyAfter(before: number, polled: Polled, secondsPerPoll: number): number {
  if (polled instanceof NotPollable) return before;
  const hasFailed = polled instanceof ProviderApiError && !isRequestsOwn(polled);
  const wanted = hasFailed ? Math.floor(before / 2) : before + 1;
  return Math.max(AT_FIRST, Math.min(wanted, Math.ceil(SLOW_POLL_SECONDS / secondsPerPoll)));
}

/** How many of a source's polls may be under way. */
export function concurrencyOf(access: ApiAccess): number {
  const known = latest.get(access.source.id);
  const holds = known?.fingerprint === fingerprintOf(access) && Date.now() - known.at < FORGET_AFTER_MS;
  return holds ? known.concurrency : AT_FIRST;
}

export function adjustConcurrency(access: ApiAccess, polled: Polled): void {
  const concurrency = concurrencyAfter(concurrencyOf(access), polled, secondsPerCall(access.api, "reads"));
  latest.set(access.source.id, { fingerprint: fingerprintOf(access), concurrency, at: Date.now() });
}
