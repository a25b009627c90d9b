import { SimulatedApp } from "@/lib/simulators/app";
import { Simulator } from "@/lib/simulators/simulator";
import { connectAgent } from "../mcp/client";
import type { Landfall } from "../support/landfall";
import { type Figure, milliseconds } from "./figure";
import { median } from "./load";
import { SEEDED } from "./seed";

const SAMPLES = 7;
const QUICK_MS = 50;
/** A report reads every job of its period, so it has the goal of the usage page. */
const USAGE_MS = 500;

type Args = Record<string, unknown>;

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();

async function timeTools(landfall: Landfall): Promise<Map<string, number>> {
  const [sume, app] = await Promise.all([Simulator.start("sume"), SimulatedApp.start()]);
  await landfall.api("POST", "/sources", { ...sume.sourceInput(), slug: "agent" });
  sume.webhookUrl = `${landfall.url}/api/webhooks/agent`;
  const destination = (await landfall.api("POST", "/destinations", { name: "Agent", url: app.url })).body;
  app.secret = destination.secret;
  const { client, ask } = await connectAgent(landfall.url, landfall.token);
  const [{ source, jobId }] = (await ask("find_jobs", { source: "sume", to: daysAgo(80) })).data;
  const job = { source, jobId };
  const unsigned = JSON.stringify({ event: "job.completed", job_id: "job_unsigned" });
  await fetch(`${landfall.url}/api/webhooks/sume`, { method: "POST", body: unsigned });
  const from = daysAgo(30);
  const customer = { metadataKey: ["customer"], metadataValue: [SEEDED.customers.common] };

  const calls: [name: string, args: Args | (() => Args)][] = [
    ["find_jobs", {}],
    ["find_jobs by id", { q: jobId }],
    ["find_jobs for a customer's failures", { ...customer, outcome: ["failed"] }],
    ["get_job", job],
    ["explain_rejection by source", { source }],
    ["explain_rejection by job", { jobId: "job_unsigned" }],
    ["get_usage for a customer's month", { ...customer, from }],
    ["get_usage for a month by customer", { by: ["metadata.customer"], from }],
    ["needs_attention", {}],
    ["resend_job", job],
    ["redeliver_job", () => ({ source: "agent", jobId: sume.end(sume.createJob()).id })],
  ];
  const timings = new Map<string, number>();
  for (const [name, args] of calls) {
    const samples: number[] = [];
    while (samples.length < SAMPLES) {
      const startedAt = performance.now();
      await ask(name.split(" ")[0], typeof args === "function" ? args() : args);
      samples.push(performance.now() - startedAt);
    }
    timings.set(name, median(samples));
  }
  await landfall.api("DELETE", `/destinations/${destination.id}`);
  await Promise.all([client.close(), sume.close(), app.close()]);
  return timings;
}

/** Both must have been seeded. It leaves a source and a few jobs in each, so it comes after other measurements. */
export async function mcpFigures(small: Landfall, large: Landfall): Promise<Figure[]> {
  const onSmall = await timeTools(small);
  return [...(await timeTools(large))].map(([name, ms]) => {
    const smallMs = onSmall.get(name)!;
    const limit = name.startsWith("get_usage") ? USAGE_MS : QUICK_MS;
    return {
      work: `MCP ${name} on a million jobs`,
      result: `${milliseconds(ms)} (${milliseconds(smallMs)} on 10,000)`,
      goal: `2x, or under ${limit} ms`,
      met: ms < limit || ms <= 2 * smallMs,
    };
  });
}
