export const OUTCOME_TYPES = ["job.completed", "job.failed", "job.canceled"] as const;

/** Forwards that have no event of their own. They go only to those who ask for them. */
export const NOTICE_TYPES = ["job.updated", "job.given_up"] as const;
export type NoticeType = (typeof NOTICE_TYPES)[number];

export const FORWARD_TYPES = [...OUTCOME_TYPES, ...NOTICE_TYPES] as const;
export type ForwardType = (typeof FORWARD_TYPES)[number];

/** From the one that needs most attention to the one that needs none. */
export const FORWARD_STATES = ["dead", "retrying", "pending", "delivered"] as const;
export type ForwardState = (typeof FORWARD_STATES)[number];

/** A resend from a list that is filtered to one of these is for the forwards in that state alone. */
export const UNDELIVERED_STATES = ["dead", "retrying", "pending"] as const;
export type UndeliveredState = (typeof UNDELIVERED_STATES)[number];

export const undeliveredState = (filtered: unknown) =>
  UNDELIVERED_STATES.find((state) => state === String(filtered).trim().toLowerCase());

/** A resend or rotation that follows another within this time is taken for the second half of a double click. */
export const DOUBLE_CLICK = "interval '1 second'";

/** Stands for what is never shown. */
export const MASK = "***";

export const MAX_EXTRA_HEADERS = 20;
export const MAX_EXTRA_HEADER_BYTES = 8 * 1024;

/** Why the body of an attempt cannot be shown. */
export const UNAVAILABLE_REASONS = ["not_attempted", "not_recorded", "not_sent", "pruned", "erased"] as const;

/** Counting stops here, so that a huge backlog does not slow a page. */
export const MAX_COUNT = 10_000;

/** How many of its latest forwards a destination gives the state of. */
export const LATEST_STATES = 30;
