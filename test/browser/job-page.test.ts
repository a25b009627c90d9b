import { afterAll, beforeAll, expect, test } from "vitest";
import type { ProviderName } from "@/lib/providers/registry";
import { SimulatedApp } from "@/lib/simulators/app";
import { Simulator } from "@/lib/simulators/simulator";
import { expectAccessible, useBrowser } from "@/test/support/browser";
import { query } from "@/test/support/database";
import { type Landfall, launchLandfall } from "@/test/support/landfall";

const openPage = useBrowser();
const simulators: Simulator[] = [];
let landfall: Landfall;

beforeAll(async () => {
  landfall = await launchLandfall();
});
afterAll(() => Promise.all([landfall?.stop(), ...simulators.map((sim) => sim.close())]));

async function sourceFor(provider: ProviderName, slug: string, fields = {}) {
  const sim = await Simulator.start(provider, { webhookUrl: `${landfall.url}/api/webhooks/${slug}` });
  simulators.push(sim);
  await landfall.api("POST", "/sources", { slug, ...sim.sourceInput(), ...fields });
  return sim;
}

test("a run's deliveries show as they arrive, and can follow the provider's time", async () => {
  const sim = await sourceFor("sume", "runs", { apiKey: null });
  const run = sim.createJob({ kind: "run" });
  const times = ["2020-01-02T09:00:00.000Z", "2020-01-02T08:00:00.000Z"];
  await sim.deliver(sim.end(run, "completed", new Date(times[0]!)));
  const page = await openPage(landfall);
  await page.goto(`/jobs/runs/${run.id}`);
  const entries = page.getByRole("list", { name: "Timeline" }).getByRole("listitem");
  await entries.getByText("Webhook accepted").waitFor();
  expect(await page.title()).toBe(`${await page.getByRole("heading", { level: 1 }).innerText()} · Landfall`);

  await sim.deliver(sim.end(run, "completed", new Date(times[1]!)));
  await entries.getByText("Duplicate webhook").waitFor();
  expect(await entries.filter({ hasText: "webhook" }).allInnerTexts()).toEqual([
    expect.stringMatching(/accepted.*\d\d:\d\d:\d\d/is),
    expect.stringMatching(/duplicate.*\d\d:\d\d:\d\d\s+\+\d/is),
  ]);
  await page.getByRole("button", { name: "By provider's time" }).click();
  expect(await entries.allInnerTexts()).toEqual([
    expect.stringMatching(/duplicate/i),
    expect.stringMatching(/accepted/),
  ]);
  expect(
    await entries.locator("time").evaluateAll((all) => all.map((time) => time.getAttribute("datetime"))),
  ).toEqual(times.toReversed());
  await page.getByRole("button", { name: "More actions" }).click();
  await page.getByRole("button", { name: "Erase content" }).waitFor();
  expect(await page.getByRole("button", { name: "Delete job" }).count()).toBe(0);
  await expectAccessible(page);
});

test("a preview whose key is refused says so", async () => {
  const sim = await sourceFor("openrouter", "videos", { apiKey: "sk-or-v1-revoked" });
  // Its pre-signed link has expired, which leaves the one that needs the key.
  const job = sim.createJob({ ending: "completed", finishedAt: new Date("2020-01-02") });
  await sim.deliver(job);
  const page = await openPage(landfall, { allowErrors: /status of 502/ });
  await page.goto(`/jobs/videos/${job.id}`);
  await page.getByText("OpenRouter refused the API key of the source videos (401).").waitFor();
  expect(await page.getByText("may be gone").count()).toBe(0);
});

test("a job with no event can be deleted from its page", async () => {
  await sourceFor("sume", "typos");
  await landfall.api("POST", "/jobs", { source: "typos", jobId: "job_typo" });
  const page = await openPage(landfall, { allowErrors: /status of 404/ });
  await page.goto("/jobs/typos/job_typo");
  await page.getByRole("heading", { name: "Expected job from typos" }).waitFor();
  await page.getByRole("button", { name: "More actions" }).click();
  await page.getByRole("button", { name: "Delete job" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete", exact: true }).click();
  await page.getByRole("heading", { name: "Job not found" }).waitFor();
  expect((await landfall.api("GET", "/jobs/typos/job_typo")).status).toBe(404);
});

test("a long history stays short on a phone, and tells the attempts that matter", async () => {
  const sim = await sourceFor("sume", "s".repeat(60), { apiKey: null });
  const app = await SimulatedApp.start();
  await landfall.api("POST", "/destinations", { name: "Shop", url: app.url, sources: ["s".repeat(60)] });
  const job = sim.createJob({ id: "j".repeat(200), model: "m".repeat(100) });
  const path = `/jobs/${"s".repeat(60)}/${job.id}`;
  await sim.finish(job);
  const page = await openPage(landfall, { viewport: { width: 390, height: 800 } });
  await page.goto(path);
  const timeline = page.getByRole("list", { name: "Timeline" });
  await timeline.getByText("Forwarded to Shop").waitFor();
  await app.close();

  await Promise.all(Array.from({ length: 110 }, () => sim.deliver(job)));
  await query(
    landfall.databaseUrl,
    `UPDATE forwards SET attempts = 9, state = 'dead';
     INSERT INTO forward_attempts (destination_id, forward_id, number, at, duration_ms, status, error, resend)
     SELECT destination_id, id, number, now() + number * interval '1 day', 5, status, 'Answered ' || status, true
     FROM forwards, generate_series(2, 9) AS number, LATERAL (SELECT 500 + number / 6 AS status) AS answer`,
  );
  const { forwards } = (await landfall.api("GET", path)).body;
  expect(forwards[0].keyAttempts.map(({ number }) => number)).toEqual([1, 2, 6, 9]);
  await timeline.getByText("Answered 501 · attempt 9 · no more retries").waitFor();
  await timeline.getByText("Webhook accepted").waitFor();
  expect(await page.evaluate("document.documentElement.scrollWidth - innerWidth")).toBe(0);

  await timeline.getByRole("button", { name: "98 more duplicates" }).click();
  await timeline.getByRole("button", { name: "48 more duplicates" }).waitFor();
  await timeline.getByRole("button", { name: "Show earlier deliveries" }).click();
  await timeline.getByRole("button", { name: "8 more duplicates", exact: true }).waitFor();
  await timeline.getByRole("button", { name: "Show later deliveries" }).click();
  await timeline.getByRole("button", { name: "48 more duplicates" }).waitFor();
});
