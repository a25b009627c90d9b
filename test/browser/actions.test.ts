import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { SimulatedApp } from "@/lib/simulators/app";
import { Simulator } from "@/lib/simulators/simulator";
import { expectAccessible, useBrowser } from "@/test/support/browser";
import { query } from "@/test/support/database";
import { type Landfall, launchLandfall } from "@/test/support/landfall";
import { until } from "@/test/support/waiting";
import { chooseAction } from "./jobs-menu";

const openPage = useBrowser();
const servers: { close(): Promise<void> }[] = [];
let landfall: Landfall;

beforeAll(async () => {
  landfall = await launchLandfall();
});
afterAll(() => Promise.all([landfall?.stop(), ...servers.map((server) => server.close())]));

async function addSource(slug: string, fields = {}) {
  const sim = await Simulator.start("sume", { webhookUrl: `${landfall.url}/api/webhooks/${slug}` });
  servers.push(sim);
  await landfall.api("POST", "/sources", { slug, ...sim.sourceInput(), ...fields });
  return sim;
}

async function addApp(name: string, source: string, search = "") {
  const app = await SimulatedApp.start();
  servers.push(app);
  const { body } = await landfall.api("POST", "/destinations", {
    name,
    url: app.url + search,
    sources: [source],
  });
  return Object.assign(app, { id: body.id as number });
}

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).last();
const allDelivered = (source: string, jobs: number) =>
  until(async () => {
    const { data } = (await landfall.api("GET", `/jobs?source=${source}`)).body;
    return data.filter((job: any) => job.forwarding?.state === "delivered").length === jobs;
  });

async function paste(page: Page, source: string, text: string) {
  await page.goto(`/jobs?source=${source}`);
  await chooseAction(page, "Paste ids");
  await page.getByRole("dialog").getByLabel("Job ids").fill(text);
  return page.getByRole("dialog");
}

test("ids pasted from a log with a refused key end in the provider's words, which stay until hidden", async () => {
  await addSource("refused", { apiKey: "sume_live_wrong" });
  const page = await openPage(landfall);
  const dialog = await paste(page, "refused", "10:00:01 WARN job=job_a1 retry=false\nalso kite and job_b2");
  await dialog.getByText("words left out").click();
  await dialog.getByLabel("kite", { exact: true }).check();
  await dialog.getByLabel("job_b2", { exact: true }).uncheck();
  await expectAccessible(page);
  await button(page, "Redeliver 2 jobs").click();
  await dialog.getByText("Redeliver from the provider: failed").waitFor();
  await dialog
    .getByText(/^Sume answered 401/)
    .first()
    .waitFor();
  await dialog.getByRole("link", { name: "kite" }).waitFor();
  await dialog.getByRole("link", { name: "job_a1" }).click();
  await page.waitForURL("/jobs/refused/job_a1");

  const bar = page.getByRole("region", { name: "Bulk work" });
  await bar.getByText("2 failed", { exact: true }).waitFor();
  await expectAccessible(page);
  await button(page, "Hide").click();
  await bar.waitFor({ state: "hidden" });
});

test("Landfall's own CSV is redelivered, and the run waits, then names the job for which nothing came", async () => {
  const sim = await addSource("silent");
  const [came, lost] = [sim.createJob(), sim.createJob()];
  for (const job of [came, lost]) await sim.finish(job, "failed");
  sim.dropsRedeliveries = true;
  await landfall.api("POST", "/jobs", { source: "sume", jobId: "job_elsewhere" });
  const page = await openPage(landfall);
  const dialog = await paste(page, "silent", await (await page.request.get("/api/v1/jobs/export")).text());
  await dialog.getByText("Rows of other sources are left out: sume").waitFor();
  await button(page, "Redeliver 2 jobs").click();
  await dialog.getByText("Redeliver from the provider: waiting").waitFor();
  await sim.deliver(came);
  await query(landfall.databaseUrl, "UPDATE redeliveries SET requested_at = now() - interval '31 s'");
  await dialog.getByText("1 of 2 succeeded").waitFor();
  expect(await dialog.getByRole("link").allInnerTexts()).toEqual([lost.id]);
  await expectAccessible(page);
});

test("an id that the provider does not know can be deleted, and the source is not blamed", async () => {
  await addSource("typos");
  const page = await openPage(landfall, { allowErrors: /status of (404|502)/ });
  await page.goto("/jobs/typos/job_typo");
  await button(page, "Redeliver from Sume").click();
  await page.getByText("Waiting for its webhook").waitFor();
  await page.getByText("Sume did not find this job").first().waitFor();
  await button(page, "Delete job").click();
  await button(page, "Delete").click();
  await page.getByText("Get it from the provider").waitFor();
  expect((await landfall.api("GET", "/jobs?source=typos")).body.data).toEqual([]);
  expect((await landfall.api("GET", "/sources/typos/api-status")).body.problems).toEqual([]);
});

test("a list of dead forwards resends those alone, and says first that their destination is paused", async () => {
  const sim = await addSource("orders");
  const [shop, ledger] = [await addApp("Shop", "orders"), await addApp("Ledger", "orders")];
  const [single, other] = [sim.createJob(), sim.createJob()];
  for (const job of [single, other]) await sim.finish(job);
  await allDelivered("orders", 2);
  await query(landfall.databaseUrl, "UPDATE forwards SET state = 'dead' WHERE destination_id = $1", [
    shop.id,
  ]);
  await landfall.api("PATCH", `/destinations/${shop.id}`, { paused: true });

  const page = await openPage(landfall);
  const dialog = page.getByRole("dialog");
  await page.goto("/jobs?forwarding=dead");
  await page.getByRole("row").filter({ hasText: single.id }).getByLabel("Resend and more").click();
  await dialog.getByText("Nothing goes until it is resumed").waitFor();
  await button(page, "Resend to your app").dblclick();
  await dialog.getByText("Waits while the destination is paused").waitFor();
  await button(page, "Close").click();

  await chooseAction(page, "Resend all");
  await dialog.getByText("Nothing goes until it is resumed").waitFor();
  expect(await dialog.getByRole("link").allInnerTexts()).toEqual(["Shop"]);
  await expectAccessible(page);
  await button(page, "Resend 1 job").click();
  await dialog.getByText("Shop is paused.").waitFor();
  await landfall.api("PATCH", `/destinations/${shop.id}`, { paused: false });
  await dialog.getByText("Resend to your app: done").waitFor();
  await allDelivered("orders", 2);
  expect([shop.received.length, ledger.received.length]).toEqual([4, 2]);
});

test("every way to resend an erased job says so first", async () => {
  const sim = await addSource("private");
  const app = await addApp("Gallery", "private");
  const job = sim.createJob();
  await sim.finish(job);
  await allDelivered("private", 1);
  await addApp("Archive", "private");
  await landfall.api("POST", `/jobs/private/${job.id}/erase`);

  const page = await openPage(landfall);
  await page.goto("/jobs?source=private");
  await chooseAction(page, "Resend all");
  await page.getByText("1 job was erased").waitFor();

  await page.goto(`/jobs/private/${job.id}`);
  await button(page, "Resend…").click();
  for (const name of ["Resend to your app", "Resend to Archive", "Resend"]) {
    if (name === "Resend") {
      await button(page, "Close").click();
      await page.getByRole("button", { name: /^Forwarded to Gallery/ }).click();
    }
    await button(page, name).click();
    await page.getByRole("dialog", { name: "This job was erased" }).waitFor();
    expect(app.received).toHaveLength(1);
    await button(page, name === "Resend" ? "Resend anyway" : "Cancel").click();
  }
  await until(() => app.received.length === 2);
});

test("a destination's page keeps a hidden query and another admin's change, rotates once, and stays failing", async () => {
  await addSource("edited");
  const app = await addApp("Store", "edited", "?token=s3cret");
  const page = await openPage(landfall);
  await page.goto(`/destinations/${app.id}`);
  await button(page, "More actions").click();
  await button(page, "Edit…").click();
  await page.getByLabel("URL").fill(`${app.url}/v2?***`);
  await landfall.api("PATCH", `/destinations/${app.id}`, { concurrency: 3 });
  await button(page, "Save").click();
  await page.getByText("/v2?***").waitFor();
  expect((await landfall.api("GET", `/destinations/${app.id}`)).body.concurrency).toBe(3);

  await button(page, "More actions").click();
  await button(page, "Rotate secret…").click();
  await button(page, "Rotate").dblclick();
  app.secret = await page.getByText(/^whsec_/).innerText();
  await button(page, "Done").click();
  app.answer = { status: 500 };
  await button(page, "Send a test").click();
  await page.getByText("The test failed").waitFor();
  expect(app.received).toMatchObject([{ path: "/webhooks/landfall/v2?token=s3cret", verified: true }]);

  await button(page, "Pause").click();
  await page.getByText("paused while failing").waitFor();
  await button(page, "Resume").click();
  await page.getByText("failing", { exact: true }).waitFor();
});

test("a bulk action takes the list's search, time range and flags", async () => {
  const sim = await addSource("searched");
  const app = await addApp("Catalogue", "searched");
  const [wanted, other] = [sim.createJob(), sim.createJob()];
  for (const job of [wanted, other]) await sim.finish(job);
  await allDelivered("searched", 2);

  const page = await openPage(landfall);
  await page.goto(`/jobs?q=${wanted.id}&from=2020-01-01&degraded=false`);
  await chooseAction(page, "Resend all");
  await button(page, "Resend 1 job").click();
  await page.getByRole("dialog").getByText("Resend to your app: done").waitFor();
  expect(app.received.slice(2).map(({ body }) => body.includes(wanted.id))).toEqual([true]);
});

test("a job whose poll waits on a refused key says so, and names no time that has passed", async () => {
  const sim = await addSource("locked-out", { apiKey: "sume_live_wrong" });
  const job = sim.createJob();
  await sim.finish(job);
  const page = await openPage(landfall);
  await page.goto(`/jobs/locked-out/${job.id}`);
  await page.getByText("Polls are held up: Sume refuses the API key").waitFor();
  expect(await page.getByText("Next poll").count()).toBe(0);
});

test("a redelivery that failed once is told as past, not as a provider that is down", async () => {
  const sim = await addSource("blip");
  const job = sim.createJob();
  await sim.finish(job);
  sim.fail(500, { path: /redeliver/ });
  await landfall.api("POST", `/jobs/blip/${job.id}/redeliver`);
  const page = await openPage(landfall);
  await page.goto("/sources/blip");
  await page.getByText("The last redelivery failed").waitFor();
  expect(await page.getByText("Sume is not available").count()).toBe(0);
  const { data } = (await landfall.api("GET", "/overview/attention")).body;
  expect(data.map(({ title }: any) => title)).toContain("The last redelivery at blip failed");
});
