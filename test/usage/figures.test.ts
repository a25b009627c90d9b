import fc from "fast-check";
import { expect, test } from "vitest";
import { barPaths } from "@/components/chart/bar-paths";
import { estimateNote, formatCents, totalOf } from "@/components/usage/figures";
import { formatShare } from "@/lib/health/words";

test("a rate is rounded, and reads 0% or 100% only when it is", () => {
  expect([0, 0.0004, 0.1236, 0.9996, 1].map((share) => formatShare(share, 1))).toEqual([
    "0%",
    "<0.1%",
    "12.4%",
    "99.9%",
    "100%",
  ]);
  const count = fc.integer({ min: 1, max: 1e7 });
  fc.assert(
    fc.property(count, count, fc.constantFrom(0, 1), (some, others, decimals) => {
      expect(formatShare(some / (some + others), decimals)).not.toMatch(/^(0|100)(\.0)?%/);
    }),
    { seed: 1 },
  );
});

test("amounts are in cents alike, and what cost something never reads as free", () => {
  expect([0, 0.0049, 0.005, 0.4, 12345.678].map(formatCents)).toEqual([
    "$0.00",
    "<$0.01",
    "$0.01",
    "$0.40",
    "$12,345.68",
  ]);
});

test("an amount that an estimate is part of says so", () => {
  const noteOf = (figures: object) => estimateNote({ ...totalOf([]), ...figures });
  expect(noteOf({ costKnown: 1, costUsd: 2 })).toBeNull();
  expect(noteOf({ costEstimated: 1, estimatedUsd: 3 })).toBe("estimated");
  expect(noteOf({ costKnown: 1, costEstimated: 1, estimatedUsd: 3 })).toBe("includes $3.00 estimated");
});

test("a bar's parts are stacked to scale, and one failure among thousands shows", () => {
  const stacks = [
    [1, 4000],
    [0, 0],
    [2500, 2500],
  ];
  expect(barPaths(stacks, 5000, 100)).toEqual([
    "M0.41 100v-1.5h0.18v1.5zM2.41 100v-50h0.18v50z",
    "M0.41 98.5v-80h0.18v80zM2.41 50v-50h0.18v50z",
  ]);
});
