import fc from "fast-check";
import { beforeEach, describe, expect, test } from "vitest";
import { valueTicks } from "@/components/chart/value-axis";
import { listAlerts } from "@/lib/alerts/list";
import { reviewAlerts } from "@/lib/alerts/review";
import { spendFindings } from "@/lib/alerts/spend-conditions";
import { db } from "@/lib/db/client";
import { usdInput } from "@/lib/prices/amount";
import { addPrice, deletePrice, listPrices } from "@/lib/prices/prices";
import { newPriceSchema } from "@/lib/prices/schemas";
import { listUsage } from "@/lib/usage/replies";
import { spendLimitChange } from "@/lib/usage/schemas";
import { setSpendLimit } from "@/lib/usage/spend-limit";
import { useDatabase } from "../support/database";
import { amountOf } from "./recomputation";
import { parseUsage, storeJobs } from "./support";

const database = useDatabase();

beforeEach(async () => {
  await db().$executeRaw`WITH a AS (DELETE FROM prices), b AS (DELETE FROM spend_limit) DELETE FROM jobs`;
});

const add = (input: object) => addPrice(newPriceSchema.parse({ model: "clip", per: "job", ...input }));
const estimates = async () =>
  (await listUsage(parseUsage({ by: "month,source" }))).data.map(({ estimatedUsd }) => estimatedUsd);

describe("an amount", () => {
  test.each([
    ["$0.04", "0.04"],
    [" 0.040 usd ", "0.04"],
    ["US$ .5", "0.5"],
    ["＄１００", "100"],
    ["1,200.50", "1200.5"],
    ["1,000,000", "1000000"],
    ["007.", "7"],
    [0, "0"],
    [10, "10"],
    [1e-7, "0.0000001"],
    [0.1 + 0.2, "0.3"],
    [12345678.12, "12345678.12"],
  ])("%j is %s", (typed, amount) => expect(usdInput.parse(typed)).toBe(amount));

  test.each([
    ["0,04", /comma/],
    ["1,200", /comma/],
    ["1.200,50", /comma/],
    ["-1", /negative/],
    [1e30, /billion/],
    [1e-12, /10 decimal places/],
    ["0.00000000001", /10 decimal places/],
    ...["", "$", ".", "€4", "4c", "0x10", "1 2", null].map((typed) => [typed, /such as 0\.04/] as const),
  ])("%j is refused", (typed, message) => expect(usdInput.safeParse(typed).error?.message).toMatch(message));

  test("keeps every digit", () => {
    const property = fc.property(fc.bigInt(0n, 10n ** 19n - 1n).map(amountOf), (text) => {
      expect(usdInput.parse(`$${text}`)).toBe(text);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("a price with no start", () => {
  beforeEach(() =>
    storeJobs(
      database.url,
      ["2026-01-15", Date.now() + 40 * 86_400_000].flatMap((at) =>
        ["openrouter", "sume"].map((source) => ({ at, source, model: "clip" })),
      ),
    ),
  );

  test("covers the past if it is the first, and never changes an estimate there", async () => {
    expect((await add({ usd: 1 })).price).toMatchObject({ from: null, source: null });
    expect(await estimates()).toEqual([1, 1, 1, 1]);
    await add({ usd: 2, source: " Sume" });
    expect(await estimates()).toEqual([1, 1, 1, 2]);
    const { price } = await add({ usd: 3 });
    expect(await estimates()).toEqual([1, 1, 3, 2]);
    expect((await listPrices({ limit: 9, model: "clip" })).data.map(({ until }) => until)).toEqual([
      null,
      null,
      price.from,
    ]);
    await deletePrice(price.id);
    expect(await estimates()).toEqual([1, 1, 1, 2]);
    await expect(deletePrice(price.id)).rejects.toMatchObject({ code: "not_found" });
  });

  test("covers the past of the sources that another's own price left unknown", async () => {
    await add({ usd: 2, source: "sume" });
    expect(await estimates()).toEqual([0, 2, 0, 2]);
    await add({ usd: 1 });
    expect(await estimates()).toEqual([1, 2, 1, 2]);
  });

  test("is added once, however often it is sent", async () => {
    for (const usd of ["1", "2"]) {
      const replies = await Promise.all([1, 2, 3].map(() => add({ usd })));
      expect(replies.filter(({ isNew }) => isNew)).toHaveLength(1);
      expect(new Set(replies.map(({ price }) => price.id)).size).toBe(1);
    }
    expect(await estimates()).toEqual([1, 1, 2, 2]);
  });
});

test("of two prices with one start the newer applies, and the list says so", async () => {
  await storeJobs(database.url, [{ at: "2026-01-01", model: "clip" }]);
  for (const usd of [1, 2, 2]) await add({ usd, from: "2026-01-01" });
  expect(await estimates()).toEqual([2]);
  expect((await listPrices({ limit: 9 })).data.map(({ replaced }) => replaced)).toEqual([false, true]);
  await expect(add({ usd: 1, source: "nowhere" })).rejects.toThrow(/no source named "nowhere"/);
});

describe("the daily limit", () => {
  const limit = (change: object) => setSpendLimit(spendLimitChange.parse(change));

  test("counts costs and estimates in the zone's own day, exactly", async () => {
    // Paris has 25 hours on this day.
    const [start, end] = [Date.parse("2026-10-24T22:00Z"), Date.parse("2026-10-25T23:00Z")];
    await add({ usd: 0.2 });
    await storeJobs(database.url, [
      { at: start - 1, cost: "50" },
      { at: start, cost: "0.1" },
      { at: start, cost: "50", test: true },
      { at: start },
      { at: end - 1, model: "clip" },
    ]);
    expect(await spendFindings(start - 1)).toEqual([]);
    await limit({ dailyUsd: "$0.30", timeZone: "Europe/Paris" });
    expect(await spendFindings(end - 1)).toEqual([]);
    await limit({ dailyUsd: 0.29 });
    expect(await spendFindings(end - 1)).toMatchObject([
      {
        title: "Spend on 2026-10-25 is over the daily limit of $0.29",
        detail:
          "Since midnight in Europe/Paris: $0.10 in reported costs and $0.20 in estimates. That leaves out 1 job of unknown cost.",
        path: "/usage?from=2026-10-24T22%3A00%3A00.000Z&to=2026-10-25T23%3A00%3A00.000Z",
      },
    ]);
    expect(await spendFindings(end)).toEqual([]);
  });

  test("raises one alert for each day, which clears when the limit is removed", async () => {
    const midnight = Date.parse("2026-06-02");
    await storeJobs(
      database.url,
      [-1, 0].map((ms) => ({ at: midnight + ms, cost: "2" })),
    );
    await limit({ dailyUsd: 1 });
    const alertsAt = async (ms: number) => {
      await reviewAlerts(midnight + ms);
      const { data } = await listAlerts({ limit: 9 });
      return data.filter(({ kind }) => kind === "spend_over_limit").map(({ clearedAt }) => !clearedAt);
    };
    expect(await alertsAt(-2)).toEqual([true]);
    expect(await alertsAt(-1)).toEqual([true]);
    expect(await alertsAt(1)).toEqual([true, false]);
    await limit({ dailyUsd: null });
    expect(await alertsAt(2)).toEqual([false, false]);
  });
});

test("the chart's axis starts at zero, covers the highest bar and has a few round steps", () => {
  expect(valueTicks(0.7, 0.0001)).toEqual([0, 0.2, 0.4, 0.6, 0.8]);
  expect(valueTicks(2, 1)).toEqual([0, 1, 2]);
  const property = fc.property(fc.integer({ min: 1 }), (cents) => {
    const ticks = valueTicks(cents / 100, 0.0001);
    expect(ticks.at(-1)).toBeGreaterThanOrEqual(cents / 100);
    expect(ticks.length).toBeLessThanOrEqual(6);
  });
  fc.assert(property, { seed: 1 });
});
