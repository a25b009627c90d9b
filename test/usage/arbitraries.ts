import fc from "fast-check";
import { OUTCOMES } from "@/lib/common/words";
import { PRICE_UNITS } from "@/lib/prices/terms";
import { amountOf } from "./recomputation";

/** Each zone with a moment near a change of its clocks or the end of a month. */
export const MOMENTS = [
  ["UTC", "2026-01-01T00:00Z"],
  ["Europe/Paris", "2026-03-29T01:00Z"],
  ["America/New_York", "2026-11-01T06:00Z"],
  // Midnight is skipped, repeated, and stepped back from.
  ["America/Santiago", "2026-09-06T04:00Z"],
  ["America/Havana", "2026-11-01T05:00Z"],
  ["America/Santiago", "2026-04-05T03:00Z"],
  ["Australia/Lord_Howe", "2026-10-03T15:30Z"],
  ["Asia/Kathmandu", "2026-02-28T18:15Z"],
  // A whole day is skipped.
  ["Pacific/Apia", "2011-12-30T10:00Z"],
  // Postgres reads these as other zones, or without their summer time.
  ["CET", "2026-06-30T22:00Z"],
  ["ist", "2026-06-30T18:30Z"],
  ["PST", "2026-07-01T07:00Z"],
] as const;

export const QUARTER_MS = 900_000;
export const maybe = <Value>(value: fc.Arbitrary<Value>, freq = 3) => fc.option(value, { freq });
const amount = fc.oneof(
  fc.constantFrom("0", "0.1", "0.2", "0.0000000001", "999999.9999999999"),
  fc.bigInt(0n, 10n ** 11n).map(amountOf),
);
const source = fc.constantFrom("sume", "openrouter");
const model = fc.constantFrom("acme/clip", "Zoë, 2");
const customer = fc.constantFrom<unknown>("acme", "Acme", "[x]", "{}", "7", 7, 1.5, true, null, {}, ["acme"]);

/** Times, jobs and prices around a moment. Many fall on the edge of a quarter of an hour. */
export function around(moment: string) {
  const time = fc
    .tuple(
      fc.oneof(fc.integer({ min: -8, max: 8 }), fc.integer({ min: -200, max: 200 })),
      fc.constantFrom(0, -1),
    )
    .map(([quarters, ms]) => Date.parse(moment) + quarters * QUARTER_MS + ms);
  const job = fc.record({
    at: time,
    source,
    outcome: fc.oneof(fc.constant("completed"), fc.constantFrom(...OUTCOMES)),
    model: maybe(model, 6),
    cost: maybe(amount, 2),
    estimate: fc.oneof(fc.constant(null), maybe(amount, 2)),
    outputs: maybe(fc.integer({ min: 1, max: 4 })),
    compute: maybe(fc.constantFrom("0.000001", "0.5", "12.345678")),
    durationMs: maybe(fc.integer({ min: 0, max: 900_000 }), 6),
    metadata: maybe(fc.record({ customer, note: fc.constantFrom("short", "long".repeat(200)) }), 6),
    error: maybe(fc.constantFrom({ message: "No" }, { message: "Slow", category: "timeout" }), 2),
    test: fc.constantFrom(false, false, false, false, true),
  });
  const price = fc.record({
    model,
    source: maybe(source, 2),
    usd: amount.filter((usd) => Number(usd) < 1000),
    per: fc.constantFrom(...PRICE_UNITS),
    from: maybe(time),
  });
  return { time, job, price };
}
