import pg from "pg";
import { Simulator } from "@/lib/simulators/simulator";
import type { Landfall } from "../support/landfall";
import { query } from "../support/postgres";
import { type Figure, milliseconds, under } from "./figure";
import { launchInUse } from "./ingest";
import { median } from "./load";
import { SEEDED, seedHistory } from "./seed";

const ROUNDS = 9;
const MONTH_MS = 30 * 86_400_000;

/** What one would write by hand. It knows no prices, so it does less than the report. */
const plainGroupBy = (key: string) => `
  SELECT ${key}, count(*), count(*) FILTER (WHERE outcome = 'completed'), count(*) FILTER (WHERE outcome = 'failed'),
    count(*) FILTER (WHERE outcome = 'canceled'), sum(cost_usd), count(cost_usd),
    percentile_cont('{0.5, 0.95}'::float8[]) WITHIN GROUP (ORDER BY duration_seconds)
  FROM jobs WHERE created_at >= $1 AND NOT test GROUP BY 1`;

/** Takes them in turn, so that a slow spell on the machine falls on all alike. */
async function medianTimes(...runs: (() => Promise<unknown>)[]): Promise<number[]> {
  const samples = runs.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [place, run] of runs.entries()) {
      const startedAt = performance.now();
      await run();
      samples[place].push(performance.now() - startedAt);
    }
  }
  return samples.map(median);
}

export async function measureUsage(landfall: Landfall): Promise<Figure[]> {
  const from = new Date(Date.now() - MONTH_MS).toISOString();
  await landfall.api("POST", "/prices", { model: SEEDED.unpricedModel, usd: 0.25, per: "output" });
  const changedAt = new Date(Date.now() - MONTH_MS / 3).toISOString();
  await landfall.api("POST", "/prices", {
    model: SEEDED.unpricedModel,
    usd: 0.3,
    per: "output",
    from: changedAt,
  });
  await landfall.api("PATCH", "/spend-limit", { dailyUsd: 1_000_000 });
  async function read(path: string, status = 200): Promise<any> {
    const response = await fetch(`${landfall.url}/api/v1${path}`, {
      headers: { authorization: `Bearer ${landfall.token}` },
    });
    if (response.status !== status) throw new Error(`${path} answered ${response.status}.`);
    return response.json();
  }

  const client = new pg.Client(landfall.databaseUrl);
  await client.connect();
  const figures: Figure[] = [];
  for (const [by, key] of [
    ["model", "model"],
    ["metadata.customer", "metadata ->> 'customer'"],
  ]) {
    const report = () => read(`/usage?from=${from}&by=${by}`);
    const plain = () => client.query(plainGroupBy(key), [from]);
    if ((await report()).data.length !== (await plain()).rowCount)
      throw new Error(`The rows by ${by} differ.`);
    const [ms, plainMs] = await medianTimes(report, plain);
    figures.push({
      work: `A month's usage by ${by} on a million jobs, against a plain GROUP BY`,
      result: `${(plainMs / ms).toFixed(2)}x (${milliseconds(ms)} against ${milliseconds(plainMs)})`,
      goal: "2x or more, and under 500 ms",
      met: plainMs / ms >= 2 && ms < 500,
    });
  }
  await client.end();

  const [both, refusal, today] = await medianTimes(
    () => read(`/usage?from=${from}&by=metadata.customer,model`),
    () => read("/usage?by=metadata.orderId", 400),
    () => read("/spend-limit"),
  );
  const quick = (query: string) => () => read(`/usage?from=${from}&percentiles=false&${query}`);
  const [byModel, byDay, byCustomer, overview] = await medianTimes(
    quick("by=model"),
    quick("by=day&timeZone=Europe/Paris"),
    quick("by=metadata.customer"),
    () => read(`/overview?from=${new Date(Date.now() - 3 * MONTH_MS).toISOString()}`),
  );
  return [
    ...figures,
    under("A month's usage by model, without percentiles", byModel, 30, "ms"),
    under("A month's usage by day in Paris, without percentiles", byDay, 30, "ms"),
    under("A month's usage by customer, without percentiles", byCustomer, 250, "ms"),
    under("The overview of 90 days, with estimates", overview, 30, "ms"),
    under("A month's usage by customer and model", both, 500, "ms"),
    under("Refusing 200,000 groups", refusal, 100, "ms"),
    under("Checking the daily limit", today, 50, "ms"),
  ];
}

export async function benchUsage(): Promise<Figure[]> {
  const sume = await Simulator.start("sume");
  const landfall = await launchInUse(sume);
  await seedHistory(landfall, 1_000_000);
  await query(landfall.databaseUrl, "CHECKPOINT");
  const figures = await measureUsage(landfall);
  await Promise.all([landfall.stop(), sume.close()]);
  return figures;
}
