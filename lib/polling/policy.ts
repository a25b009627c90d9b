import { addSeconds } from "date-fns/addSeconds";
import { max } from "date-fns/max";
import { min } from "date-fns/min";
import { ProviderApiError } from "@/lib/providers/api-error";
import type { PollResult } from "@/lib/providers/types";
import { backoffSeconds } from "@/lib/work/backoff";
import type { PollReason } from "./schemas";

const LONGEST_SECONDS = 600;

/** 300 polls take about two days, which outlasts a batch's 24 hours; 20 take about two hours. */
const SCHEDULES: Record<PollReason, { firstSeconds: number; maxPolls: number }> = {
  expected: { firstSeconds: 5, maxPolls: 300 },
  in_progress: { firstSeconds: 5, maxPolls: 300 },
  overflow: { firstSeconds: 1, maxPolls: 300 },
  details: { firstSeconds: 2, maxPolls: 20 },
};

/** A provider may not know a job that is seconds old, so one refusal decides nothing. */
const MIN_POLLS_BEFORE_BELIEVING_REFUSAL = 5;

/** No call was made, and none would help. */
export class NotPollable extends ProviderApiError {
  constructor(why: string) {
    super("refused", why);
  }
}

export type Polled = PollResult | ProviderApiError;

export interface Schedule {
  reason: PollReason;
  attempts: number;
  lastError: string | null;
  overdueAt: Date | null;
  /** The provider's `maxPollGapSeconds`. */
  maxGapSeconds?: number;
}

/** What a job's page shows of a poll. With no status, the one before it stays. */
export function findingOf(polled: Polled): { lastError: string | null; lastStatus?: string } {
  if (polled instanceof ProviderApiError) return { lastError: polled.message };
  return polled.finished ? { lastError: null } : { lastError: null, lastStatus: polled.status };
}

/** Such an answer says nothing of the job, so the source is paused instead. */
export const isStalled = (polled: Polled) =>
  polled instanceof ProviderApiError && ["unauthorized", "rate_limited"].includes(polled.failure);

/** A job's schedule after a poll that was due. A `dueAt` of null gives the job up. */
export function scheduleAfter(before: Schedule, polled: Polled, now: Date, random?: number) {
  const { reason, overdueAt, maxGapSeconds = LONGEST_SECONDS } = before;
  const failure = polled instanceof ProviderApiError ? polled.failure : null;
  const asked = "retryAfterSeconds" in polled ? polled.retryAfterSeconds : null;
  const finding = findingOf(polled);
  const uncounted = { ...finding, attempts: before.attempts };

  if (isStalled(polled)) return { ...uncounted, dueAt: now };
  // A poll before the deadline only saves a result from deletion, and never gives a job up.
  if (overdueAt && overdueAt > now) {
    const next = min([overdueAt, addSeconds(now, maxGapSeconds)]);
    return { ...uncounted, dueAt: max([next, addSeconds(now, asked ?? 0)]) };
  }
  if (polled instanceof NotPollable) return { ...uncounted, dueAt: null };

  const { firstSeconds, maxPolls } = SCHEDULES[reason];
  const attempts = before.attempts + 1;
  const isRefusedAgain =
    (failure === "not_found" || failure === "refused") && finding.lastError === before.lastError;
  // An overflow's webhook has said that there is a result to fetch.
  const isRefused = isRefusedAgain && attempts >= MIN_POLLS_BEFORE_BELIEVING_REFUSAL && reason !== "overflow";
  if (isRefused || attempts >= maxPolls) {
    const lastError = finding.lastError ?? `It was still unfinished after ${attempts} polls.`;
    return { ...finding, attempts, lastError, dueAt: null };
  }
  const seconds = backoffSeconds({ firstSeconds, longestSeconds: maxGapSeconds }, attempts, asked, random);
  return { ...finding, attempts, dueAt: addSeconds(now, seconds) };
}
