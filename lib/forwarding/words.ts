/** From the one that needs most attention to the one that needs none. */
export const FORWARD_STATES = ["dead", "retrying", "pending", "delivered"] as const;
export type ForwardState = (typeof FORWARD_STATES)[number];
