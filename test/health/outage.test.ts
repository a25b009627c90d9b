import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { chanceOfAtLeast } from "@/lib/health/chance";
import { isFailing, type Stretch, type Track } from "@/lib/health/outage";
import { slotOf } from "@/lib/health/periods";
import { DAY, HOUR, MINUTE, SECOND, SimulatedModel } from "./traffic";

const NOW = Date.UTC(2027, 0, 10, 12);

type Burst = [failed: number, jobs: number, minutesAgo: number];
const slotsOf = (bursts: Burst[]): Stretch[] =>
  bursts.map(([failed, jobs, minutes]) => ({ start: slotOf(NOW - minutes * MINUTE), jobs, failed }));

const usually = (percent: number, jobs = 1000) => ({ jobs, failed: (jobs * percent) / 100 });
const NEW = usually(0, 0);

// biome-ignore format: a table
test.each<[string, Track["usual"], Burst[], boolean]>([
  ["60 of 60 on a new model", NEW, [[60, 60, 0]], true],
  ["6 of 10 on a new model", NEW, [[3, 5, 1], [3, 5, 14.9]], true],
  ["half is not most", NEW, [[5, 10, 0]], false],
  ["a handful", NEW, [[9, 9, 0]], false],
  ["a handful on a model that never fails", usually(0), [[9, 9, 0]], false],
  ["ten, but over more than 15 minutes", NEW, [[5, 5, 0], [5, 5, 15.2]], false],
  ["6 of 10 on a model with a dozen earlier jobs", usually(25, 12), [[6, 10, 0]], true],
  ["6 of 10 on a model that seldom fails", usually(1), [[6, 10, 0]], true],
  ["8 of 10 at a usual 5%", usually(5), [[8, 10, 0]], true],
  ["6 of 10 at a usual 20%, which is luck", usually(20), [[6, 10, 0]], false],
  ["60 of 100 at a usual 20%, which is not", usually(20), [[60, 100, 0]], true],
  ["10 of 10 at a usual 40%", usually(40), [[10, 10, 0]], true],
  ["a model that has always mostly failed", usually(90), [[9, 10, 0]], true],
  ["the last minute of a busy model", usually(20), [[30, 30, 0.5], [180, 900, 5]], true],
  ["the last minute of a busy new model", NEW, [[30, 30, 0.5], [10, 900, 5]], true],
  ["one bad batch among a busy model's jobs", usually(1), [[20, 20, 0], [0, 50, 0.5]], false],
  ["more failures, but not most", usually(1), [[400, 1000, 0]], false],
  ["an outage that is already over", usually(5), [[0, 100, 1], [50, 50, 10]], false],
])("starting: %s", (_, usual, bursts, expected) => {
  expect(isFailing({ slots: slotsOf(bursts), usual }, NOW)).toBe(expected);
});

// biome-ignore format: a table
test.each<[string, Burst[], boolean]>([
  ["it goes on", [[50, 50, 0]], true],
  ["it eases to half", [[50, 100, 0], [50, 50, 20]], true],
  ["a few jobs get through", [[0, 5, 0], [20, 20, 3]], true],
  ["no job has come since", [[20, 20, 25]], true],
  ["a trickle still fails", [[1, 1, 1], [20, 20, 25]], true],
  ["the last minute is good", [[0, 30, 0], [100, 100, 2]], false],
  ["it is back at one in five", [[12, 60, 0], [100, 100, 2]], false],
  ["a quiet model has completed three, and nothing fails", [[0, 3, 5], [20, 20, 25]], false],
  ["the good jobs came before the alert", [[20, 20, 29], [0, 5000, 31]], true],
  ["its failures turned out to be another model's", [[1, 1, 29]], false],
  ["its failures are a day old", [[20, 20, 24 * 60 + 1]], false],
])("an alert of half an hour ago stays open or not: %s", (_, bursts, expected) => {
  const alert = { startedAt: NOW - 30 * MINUTE, clearedAt: null };
  for (const usual of [NEW, usually(20), usually(100)]) {
    expect(isFailing({ slots: slotsOf(bursts), usual, alert }, NOW)).toBe(expected);
  }
});

// biome-ignore format: a table
test.each<[string, Burst[], boolean]>([
  ["the old failures", [[0, 20, 3], [100, 100, 8]], false],
  ["bad luck", [[6, 10, 0], [100, 100, 8]], false],
  ["a second outage", [[10, 10, 0], [0, 500, 3]], true],
])("after a new model's alert has cleared: %s", (_, bursts, expected) => {
  const alert = { startedAt: NOW - 8 * MINUTE, clearedAt: NOW - 2 * MINUTE };
  expect(isFailing({ slots: slotsOf(bursts), usual: NEW, alert }, NOW)).toBe(expected);
});

test("the bound on a chance is never below the chance itself", () => {
  const counts = fc
    .integer({ min: 1, max: 60 })
    .chain((tries) => fc.tuple(fc.nat(tries), fc.constant(tries)));
  const property = fc.property(counts, fc.integer({ min: 1, max: 99 }), ([hits, tries], percent) => {
    const rate = percent / 100;
    let [exact, ways] = [0, 1];
    for (let count = 0; count <= tries; ways *= (tries - count) / ++count) {
      if (count >= hits) exact += ways * rate ** count * (1 - rate) ** (tries - count);
    }
    expect(chanceOfAtLeast(hits, tries, rate) * (1 + 1e-9)).toBeGreaterThanOrEqual(exact);
    if (hits === tries) expect(chanceOfAtLeast(hits, tries, rate) / exact).toBeCloseTo(1);
  });
  fc.assert(property, { seed: 13 });
});

describe("on seeded traffic", () => {
  const seeds = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

  test.each([
    [0.2, 2],
    [0.7, 3],
    [3, 2],
    [60, 1],
  ])("a month at %d jobs a minute, one in five failing, raises no alert", (perMinute, runs) => {
    for (const seed of seeds(runs)) {
      expect(new SimulatedModel(perMinute, seed).run(30 * DAY, 0.2).alerts).toEqual([]);
    }
  });

  test.each([
    [10, 0.05],
    [15, 0.2],
    [60, 0.2],
    [600, 0.2],
  ])(
    "at %d jobs a minute and a usual rate of %d, an outage is caught within two minutes",
    (perMinute, rate) => {
      for (const seed of seeds(20)) {
        const model = new SimulatedModel(perMinute, seed).run(HOUR, rate).run(seed * 10 * SECOND, rate);
        expect(model.alerts).toEqual([]);
        // One check short of two minutes, since an outage can begin just after a check.
        expect(model.run(110 * SECOND, 1).alerts).toMatchObject([{ clearedAt: null }]);
      }
    },
  );

  test.each([
    [1, 1],
    [1, 0.7],
    [10, 0.6],
    [60, 0.55],
  ])("at %d jobs a minute, half a day with %d failing is one alert, which then clears", (perMinute, rate) => {
    for (const seed of seeds(3)) {
      const model = new SimulatedModel(perMinute, seed).run(2 * HOUR, 0.05).run(12 * HOUR, rate);
      expect(model.alerts).toMatchObject([{ clearedAt: null }]);
      expect(model.run(HOUR, 0.05).alerts).toMatchObject([{ clearedAt: expect.any(Number) }]);
    }
  });
});
