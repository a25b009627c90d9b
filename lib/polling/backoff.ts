import type { ProviderApiError } from "@/lib/providers/api-error";
import type { PollReason } from "./schemas";

const MAX_DELAY_SECONDS = 600;

/** 300 polls take about two days, which outlasts a batch's 24 hours; 20 take about two hours. */
const SCHEDULES: Record<PollReason, { firstDelaySeconds: number; maxPolls: number }> = {
  expected: { firstDelaySeconds: 5, maxPolls: 300 },
  in_progress: { firstDelaySeconds: 5, maxPolls: 300 },
  overflow: { firstDelaySeconds: 1, maxPolls: 300 },
  details: { firstDelaySeconds: 2, maxPolls: 20 },
};

/** A provider may not know a job that is seconds old, so one refusal decides nothing. */
const MIN_POLLS_BEFORE_BELIEVING_REFUSAL = 5;

/** These say nothing of the job, so they are not counted against it; the source is paused instead. */
export function isSourcesTrouble({ failure }: ProviderApiError): boolean {
  return failure === "unauthorized" || failure === "rate_limited";
}

interface Attempt {
  reason: PollReason;
  /** This one included. */
  polls: number;
  /** The provider has now said twice running that it does not know the job, or will not serve it. */
  refusedAgain: boolean;
  retryAfterSeconds: number | null;
}

/** Seconds until the next poll, or null to give up. */
export function nextDelay({ reason, polls, refusedAgain, retryAfterSeconds }: Attempt): number | null {
  const { firstDelaySeconds, maxPolls } = SCHEDULES[reason];
  // An overflow's webhook has said that there is a result to fetch.
  const isRefused = refusedAgain && polls >= MIN_POLLS_BEFORE_BELIEVING_REFUSAL && reason !== "overflow";
  if (polls >= maxPolls || isRefused) return null;
  const delay = Math.min(firstDelaySeconds * 2 ** (polls - 1), MAX_DELAY_SECONDS);
  return Math.max(delay * (0.9 + Math.random() * 0.2), retryAfterSeconds ?? 0);
}
