import { afterAll, beforeAll, expect, test } from "vitest";
import type { ProviderName } from "@/lib/providers/registry";
import { Simulator } from "@/lib/simulators/simulator";
import { expectAccessible, useBrowser } from "@/test/support/browser";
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

test("a run's deliveries show the provider's time and follow it, as they arrive", async () => {
  const sim = await sourceFor("sume", "runs", { apiKey: null });
  const run = sim.createJob({ kind: "run" });
  const times = ["2020-01-02T09:00:00.000Z", "2020-01-02T08:00:00.000Z"];
  await sim.deliver(sim.end(run, "completed", new Date(times[0]!)));
  const page = await openPage(landfall);
  await page.goto(`/jobs/runs/${run.id}`);
  const entries = page.getByRole("list", { name: "Timeline" }).getByRole("listitem");
  await entries.getByText(times[0]!).waitFor();

  await sim.deliver(sim.end(run, "completed", new Date(times[1]!)));
  await entries.getByText(times[1]!).waitFor();
  expect(await entries.allInnerTexts()).toEqual([
    expect.stringMatching(/duplicate.*T08:00/is),
    expect.stringMatching(/accepted.*T09:00/is),
  ]);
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
  await page.getByRole("button", { name: "Delete job" }).waitFor();
  await page.getByRole("button", { name: "Delete job" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete", exact: true }).click();
  await page.getByText("Not found").waitFor();
  expect((await landfall.api("GET", "/jobs/typos/job_typo")).status).toBe(404);
});
