/** What the server and the pages both need to know of prices. */

export const PRICE_UNITS = ["job", "output", "second"] as const;
export type PriceUnit = (typeof PRICE_UNITS)[number];

/**
 * Whether a new price with no start may cover the past: only if it can change no estimate there.
 * Each argument holds sources of one model's prices, with null for every source.
 */
export const isFirstPrice = <Source>(source: Source | null, existing: (Source | null)[]) =>
  !existing.includes(source) && !existing.includes(null);
