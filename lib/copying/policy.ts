import { addSeconds } from "date-fns/addSeconds";
import { backoffSeconds } from "@/lib/work/backoff";

/** Most hopeful first. */
export const FAILURE_KINDS = [
  /** The store cannot take it now, which says nothing of the link. */
  "postponed",
  /** The host is down, slow or busy, or the connection broke. */
  "passing",
  /** The host refuses the link, or sends other bytes than the provider stated. */
  "dead_link",
  "expired",
  /** One of Landfall's own limits forbids it. */
  "refused",
] as const;
type FailureKind = (typeof FAILURE_KINDS)[number];

export class CopyFailure extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly retryAfterSeconds: number | null = null,
  ) {
    super(message);
  }
}

const POSTPONED_SECONDS = 10;
/** Often enough for a link that lasts an hour. */
const PASSING = { firstSeconds: 2, longestSeconds: 300, tries: 1000 };
/** A file that is seconds old may not have reached its host yet. The later tries take about two hours. */
const DEAD_LINK = { firstSeconds: 2, longestSeconds: 3600, triesUntilLost: 4, tries: 13 };
/** A provider may answer every poll with a link that is new, and dead. */
const MOST_POLLS = 2;

interface Tries {
  failures: number;
  deadEnds: number;
}

export const wantsFreshLink = ({ deadEnds }: Tries, { kind }: CopyFailure) =>
  (kind === "dead_link" || kind === "expired") && deadEnds < MOST_POLLS;

/** A file after a failed try. `canPoll` says whether a fresh link may come. With no `dueAt`, it is not tried again. */
export function fileAfter(before: Tries, failure: CopyFailure, canPoll: boolean, now: Date, random?: number) {
  const { kind, retryAfterSeconds } = failure;
  // A link may not outlive the wait that its host asks for.
  const asked = Math.min(retryAfterSeconds ?? 0, PASSING.longestSeconds);
  const failures = before.failures + Number(kind === "passing");
  const deadEnds = before.deadEnds + Number(kind === "dead_link" || kind === "expired");
  const afterDeadEnd = backoffSeconds(DEAD_LINK, deadEnds, null, random);
  const seconds = {
    postponed: POSTPONED_SECONDS,
    passing: failures < PASSING.tries ? backoffSeconds(PASSING, failures, asked, random) : null,
    dead_link: deadEnds < DEAD_LINK.tries ? afterDeadEnd : null,
    expired: canPoll && deadEnds < DEAD_LINK.triesUntilLost ? afterDeadEnd : null,
    refused: null,
  }[kind];
  return {
    state: seconds === null || deadEnds >= DEAD_LINK.triesUntilLost ? "failed" : "waiting",
    failures,
    deadEnds,
    dueAt: seconds === null ? null : addSeconds(now, seconds),
  } as const;
}
