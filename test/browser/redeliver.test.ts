import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { ProviderName } from "@/lib/providers/registry";
import { SimulatedApp } from "@/lib/simulators/app";
import { Simulator } from "@/lib/simulators/simulator";
import { expectAccessible, useBrowser } from "@/test/support/browser";
import { type Landfall, launchLandfall } from "@/test/support/landfall";
import { until } from "@/test/support/waiting";
import { chooseAction } from "./jobs-menu";

const openPage = useBrowser();
const simulators: Simulator[] = [];
let landfall: Landfall;

beforeAll(async () => {
  landfall = await launchLandfall();
});
afterAll(() => Promise.all([landfall?.stop(), ...simulators.map((sim) => sim.close())]));

async function addSource(slug: string, provider: ProviderName, fields = {}) {
  const sim = await Simulator.start(provider, { webhookUrl: `${landfall.url}/api/webhooks/${slug}` });
  simulators.push(sim);
  expect(
    (await landfall.api("POST", "/sources", { slug, ...sim.sourceInput(), ...fields })).status,
  ).toBeLessThan(300);
  return sim;
}

const rowOf = (page: Page, jobId: string) => page.getByRole("row").filter({ hasText: jobId });
const redeliverIn = (page: Page, jobId: string) =>
  rowOf(page, jobId).getByRole("button", { name: "Redeliver", exact: true });
const requestsTo = (sim: Simulator) => sim.calls.filter((call) => call.method === "POST");

test("a double click on a row asks once, and shows requested and then arrived; an error shows the provider's words", async () => {
  const sim = await addSource("studio", "sume");
  const [job, refused] = [sim.createJob({ id: "job/with?odd#100%" }), sim.createJob()];
  await sim.finish(job);
  await sim.finish(refused);
  const page = await openPage(landfall, { allowErrors: /status of 502/ });
  await page.goto("/jobs?source=studio");

  sim.dropsRedeliveries = true;
  await redeliverIn(page, job.id).dblclick();
  await rowOf(page, job.id).getByText("requested").waitFor();
  await sim.deliver(job);
  await rowOf(page, job.id).getByText("arrived").waitFor();
  expect(requestsTo(sim)).toMatchObject([
    { path: `/v1/jobs/${encodeURIComponent(job.id)}/webhook/redeliver` },
  ]);
  await expectAccessible(page);

  sim.fail(403, { path: /redeliver$/, message: "This key needs jobs:write." });
  await redeliverIn(page, refused.id).click();
  await page.getByRole("dialog").getByText("Sume answered 403: This key needs jobs:write.").waitFor();
  await expectAccessible(page);

  await page.goto("/sources/studio");
  await page.getByText("The last redelivery failed").waitFor();
  await page.getByText("Give the key the scope that the call needs").waitFor();
});

test("OpenRouter is polled instead, and with no key the button leads to the source", async () => {
  const sim = await addSource("videos", "openrouter", { apiKey: null });
  const job = sim.createJob();
  await sim.finish(job);
  const page = await openPage(landfall);
  await page.goto("/jobs?source=videos");
  await redeliverIn(page, job.id).click();
  await page.getByRole("dialog").getByText("Landfall needs an API key").waitFor();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Add one to the source videos" }).click();
  await page.waitForURL(/\/sources\/videos/);

  await landfall.api("PATCH", "/sources/videos", { apiKey: sim.apiKey });
  await page.goto(`/jobs/videos/${job.id}`);
  await page.getByRole("button", { name: "Redeliver…" }).click();
  await page.getByText("OpenRouter has no way to redeliver").waitFor();
  await page.getByRole("button", { name: "Redeliver from OpenRouter" }).click();
  await page.getByRole("dialog").getByText("OpenRouter cannot send a webhook again").waitFor();
  expect(sim.calls.map((call) => call.path)).toContain(`/api/v1/videos/${job.id}`);
  await expectAccessible(page);
});

test("pasted ids are redelivered, and a filter is counted before it is", async () => {
  const sim = await addSource("pasted", "sume");
  const jobs = [sim.createJob({ ending: "completed" }), sim.createJob({ ending: "failed" })];
  const page = await openPage(landfall);
  const dialog = page.getByRole("dialog");
  await page.goto("/jobs?source=pasted");

  await chooseAction(page, "Paste ids");
  await dialog.getByLabel("Job ids").fill(`"${jobs[0]!.id}",\r\n ${jobs[1]!.id};`);
  await dialog.getByRole("button", { name: "Redeliver 2 jobs" }).waitFor();
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Redeliver 2 jobs" }).click();
  await dialog.getByRole("button", { name: "Done" }).click();
  await rowOf(page, jobs[1]!.id).getByText("job.failed").waitFor();

  await page.goto("/jobs?source=pasted&outcome=failed");
  await chooseAction(page, "Redeliver all");
  await dialog.getByText("1 job in this filter").waitFor();
  await expectAccessible(page);
  await dialog.getByRole("radio", { name: "Poll instead" }).check();
  await dialog.getByRole("button", { name: "Poll 1 job" }).click();
  await dialog.getByText("1 polled").waitFor();
});

test("missed jobs are found, and only the confirmed one is imported", async () => {
  const sim = await addSource("missed", "sume");
  const [wanted, other] = [sim.createJob({ ending: "completed" }), sim.createJob({ ending: "failed" })];
  const page = await openPage(landfall);
  await page.goto("/sources/missed?tab=missed");
  await page.getByRole("button", { name: "Find missed jobs" }).click();
  await page.getByLabel(`Select ${wanted.id}`).check();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Import 1 job" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Import" }).click();

  const imported = async () => (await landfall.api("GET", "/jobs?source=missed")).body.data;
  await expect
    .poll(imported, { timeout: 20_000 })
    .toMatchObject([{ jobId: wanted.id, outcome: "completed", via: "poll" }]);
  await rowOf(page, other.id).waitFor();
});

test("a long integer in metadata is shown, found and forwarded digit for digit, also when the job was not forwarded at first", async () => {
  const sim = await addSource("orders", "sume");
  const [job, other] = [sim.createJob(), sim.createJob()];
  const order = "9007199254740993";
  const expected = await fetch(`${landfall.url}/api/v1/jobs`, {
    method: "POST",
    headers: { authorization: `Bearer ${landfall.token}` },
    body: `{"source": "orders", "jobId": "${job.id}", "metadata": {"order": ${order}, "share": 0.5}}`,
  });
  expect((await expected.json()).metadata).toEqual({ order, share: 0.5 });
  await sim.finish(job);
  const app = await SimulatedApp.start();
  await landfall.api("POST", "/destinations", { name: "Shop", url: app.url, sources: ["orders"] });
  await sim.finish(other);

  const found = async (filter: string) =>
    (await landfall.api("GET", `/jobs?source=orders&${filter}`)).body.data;
  expect(await found(`metadataKey=order&metadataValue=${order}`)).toMatchObject([{ metadata: { order } }]);
  expect(await found("metadataKey=order&metadataValue=9007199254740992")).toEqual([]);
  expect(await found("forwarding=none")).toMatchObject([{ jobId: job.id }]);

  await landfall.api("POST", "/jobs/bulk", {
    action: "resend",
    filter: { source: "orders", forwarding: "none" },
  });
  const forward = await until(() => app.accepted.find(({ json }) => json.data.jobId === job.id));
  expect(forward.body).toContain(`"order": ${order}`);
  expect(await found("forwarding=none")).toEqual([]);
  await app.close();
});
