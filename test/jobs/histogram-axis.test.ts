import { expect, test } from "vitest";
import { axisTicks } from "@/components/jobs/histogram-axis";

function bucketsOf(hours: number, count: number, firstHour: number) {
  const edge = (index: number) => new Date(Date.UTC(2027, 0, 4, firstHour + index * hours - 9)).toISOString();
  return Array.from({ length: count }, (_, index) => ({ from: edge(index), to: edge(index + 1) }));
}

test("a day's label stands at its midnight, wherever the range begins", () => {
  const ticks = axisTicks(bucketsOf(3, 50, 9), "Asia/Tokyo");
  expect(ticks.map(({ place }) => Math.round(place * 50))).toEqual([5, 13, 21, 29, 37, 45]);
  expect(ticks.map(({ label }) => Number(label.match(/\d+/)))).toEqual([5, 6, 7, 8, 9, 10]);
});

test("a long range gets a few labels, and an empty one none", () => {
  expect(axisTicks(bucketsOf(24, 90, 0), "Asia/Tokyo")).toHaveLength(7);
  expect(axisTicks([], "Asia/Tokyo")).toEqual([]);
});
