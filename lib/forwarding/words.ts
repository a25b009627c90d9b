/** From the one that needs most attention to the one that needs none. */
export const FORWARD_STATES = ["dead", "retrying", "pending", "delivered"] as const;
export type ForwardState = (typeof FORWARD_STATES)[number];

/** Counting stops here, so that a huge backlog does not slow a page. */
export const MAX_COUNT = 10_000;
