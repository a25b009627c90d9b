import { expect, test } from "vitest";
import { axisTicks, barLength, spanText } from "@/components/jobs/histogram-axis";

function bucketsOf(hours: number, count: number, firstHour: number) {
  const edge = (index: number) =>
    new Date(Date.UTC(2027, 0, 4, firstHour - 9, index * hours * 60)).toISOString();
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

test("a day's axis names its midnight by the date, and a bar says what it covers", () => {
  const buckets = bucketsOf(1, 24, 9);
  expect(axisTicks(buckets, "Asia/Tokyo").map(({ label }) => label)).toEqual([
    "12:00",
    "18:00",
    "Jan 5",
    "06:00",
  ]);
  expect([0.25, 1, 3, 24, 168].map((hours) => barLength(bucketsOf(hours, 5, 0)))).toEqual([
    "15 minutes",
    "hour",
    "3 hours",
    "day",
    "7 days",
  ]);
  expect(
    [buckets[0], bucketsOf(24, 1, 0)[0], bucketsOf(48, 1, 0)[0]].map((span) => spanText(span, "Asia/Tokyo")),
  ).toEqual(["Jan 4, 09:00 – 10:00", "Jan 4", "Jan 4 – Jan 5"]);
});
