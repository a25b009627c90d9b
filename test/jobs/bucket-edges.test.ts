import fc from "fast-check";
import { expect, test } from "vitest";
import { bucketEdges } from "@/lib/jobs/bucket-edges";

const DAY = 86_400_000;
const ZONES = [
  "UTC",
  "Asia/Kathmandu",
  "America/Santiago",
  "America/Havana",
  "Australia/Lord_Howe",
  "Europe/Paris",
];
const start = fc.integer({ min: Date.UTC(2026, 0), max: Date.UTC(2028, 0) });

test("edges ascend, cover the range and stay few", () => {
  const length = fc.integer({ min: 0, max: 44 }).map((power) => 2 ** power);
  fc.assert(
    fc.property(start, length, fc.constantFrom(...ZONES), (from, span, timeZone) => {
      const edges = bucketEdges({ from, to: from + span, timeZone, finestMinutes: 1 });
      expect(edges[0]).toBeLessThanOrEqual(from);
      expect(edges.at(-1)).toBeGreaterThanOrEqual(from + span);
      expect(edges).toEqual([...new Set(edges)].sort((a, b) => a - b));
      expect(edges.length).toBeLessThan(104);
    }),
    { seed: 1 },
  );
});

test("days begin when the zone's date changes, also where the clocks change at midnight", () => {
  fc.assert(
    fc.property(start, fc.constantFrom(...ZONES), (from, timeZone) => {
      const { format } = new Intl.DateTimeFormat("en", { timeZone });
      const edges = bucketEdges({ from, to: from + 90 * DAY, timeZone, finestMinutes: 15 });
      expect(edges.filter((edge) => format(edge) === format(edge - 1))).toEqual([]);
      expect(new Set(edges.map((edge) => format(edge))).size).toBe(edges.length);
      expect(edges.length).toBeGreaterThan(90);
    }),
    { seed: 1 },
  );
});
