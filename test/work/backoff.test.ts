import fc from "fast-check";
import { expect, test } from "vitest";
import { backoffSeconds } from "@/lib/work/backoff";

const BACKOFF = { firstSeconds: 5, longestSeconds: 3590 };

test.each([
  // Failures, Retry-After, the random number, the wait.
  [1, null, 0, 4.25],
  [1, null, 0.5, 5],
  [1, null, 1, 5.75],
  [4, null, 0.5, 40],
  [4, 10, 0.5, 40],
  [4, 600, 0.5, 600],
  [5000, null, 1, 3590],
])("after %d failures, asked for %j, at %d it is %d s", (failures, asked, random, seconds) => {
  expect(backoffSeconds(BACKOFF, failures, asked, random)).toBeCloseTo(seconds);
});

test("waits never shrink, are always jittered, and stay within the longest", () => {
  const wait = (failures: number, random: number) => backoffSeconds(BACKOFF, failures, null, random);
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 5000 }),
      fc.double({ min: 0, max: 1, noNaN: true }),
      (failures, random) => {
        expect(wait(failures + 1, random)).toBeGreaterThanOrEqual(wait(failures, random));
        expect(wait(failures, random)).toBeLessThan(3590.001);
        expect(wait(failures, 0)).toBeLessThan(wait(failures, 1));
      },
    ),
    { seed: 1 },
  );
});
