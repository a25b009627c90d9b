import { request } from "node:http";
import { json } from "node:stream/consumers";
import { parse } from "csv-parse/sync";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Simulator } from "@/lib/simulators/simulator";
import { expectAccessible, useBrowser } from "@/test/support/browser";
import { type Landfall, launchLandfall } from "@/test/support/landfall";
import { query } from "@/test/support/postgres";
import { chooseAction } from "./jobs-menu";

const openPage = useBrowser();
let landfall: Landfall;
let sim: Simulator;
const ids: Record<string, string> = {};

const eventually = <Value>(read: () => Promise<Value> | Value) => expect.poll(read, { timeout: 15_000 });
const shownIds = (page: Page) =>
  page
    .locator("[data-row]")
    .evaluateAll((rows) => rows.map((row) => row.getAttribute("data-row")!.split("/")[1]));
const headings = (page: Page) => page.getByRole("columnheader").allInnerTexts();

beforeAll(async () => {
  landfall = await launchLandfall();
  sim = await Simulator.start("replicate", { webhookUrl: `${landfall.url}/api/webhooks/studio` });
  await landfall.api("POST", "/sources", {
    slug: "studio",
    ...sim.sourceInput(),
    apiKey: null,
    copyFiles: false,
  });
  for (const [order, customer] of ["acme", "acme-labs", "acme", "=Zoë & co"].entries()) {
    const job = sim.createJob({
      query: { customer, order: String(order) },
      prompt: `A kite, take ${order}`,
      createdAt: new Date(Date.now() - 200_000),
      queuedSeconds: 12,
      ...(order === 1 && { cause: "content_policy" }),
    });
    await sim.finish(job, order === 1 ? "failed" : "completed");
    ids[order] = job.id;
  }
});
afterAll(() => Promise.all([landfall?.stop(), sim?.close()]));

test("a customer's job from one day is found by keyboard, and says what it was", async () => {
  await query(
    landfall.databaseUrl,
    "UPDATE jobs SET created_at = created_at - interval '3 days' WHERE job_id = $1",
    [ids[0]],
  );
  await landfall.api("POST", "/jobs", { source: "studio", jobId: ids[0], estimatedUsd: 0.4 });
  const page = await openPage(landfall, {
    viewport: { width: 1280, height: 800 },
    timezoneId: "Asia/Kolkata",
  });
  await page.goto("/jobs");
  await eventually(() => headings(page)).toContain("Customer");
  const suggestions = page.getByRole("listbox").getByRole("option");
  await page.keyboard.press("/");
  await page.keyboard.type("cu");
  await eventually(() => suggestions.allInnerTexts()).toEqual(["customer:…"]);
  for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.keyboard.type("acme");
  await eventually(() => suggestions.allInnerTexts()).toEqual(["customer:acme", "customer:acme-labs"]);
  await eventually(() => shownIds(page)).toEqual([ids[2], ids[0]]);
  await expectAccessible(page);
  for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.getByRole("button", { name: "Remove filter: customer = acme" }).waitFor();
  expect(await page.getByRole("searchbox").inputValue()).toBe("");

  const { createdAt } = (await landfall.api("GET", `/jobs/studio/${ids[0]}`)).body;
  const day = new Date(createdAt).toLocaleDateString("sv", { timeZone: "Asia/Kolkata" });
  await page.getByLabel("Time range").selectOption(day);
  await eventually(() => shownIds(page)).toEqual([ids[0]]);
  expect(await page.getByLabel("Time range").inputValue()).toBe(day);
  expect(await page.locator("[data-row]").innerText()).toMatch(
    /~\$0\.40\s+estimate.*\w{3} \d+, \d\d:\d\d\s+took 3m \d+s/s,
  );

  await page.getByText("A kite, take 0").click();
  const panel = page.getByRole("complementary", { name: "Job" });
  await eventually(() => panel.innerText()).toMatch(
    /A kite, take 0.*Cost\s+~\$0\.40 estimated.*Queue time\s+12s/s,
  );
  await panel.getByRole("link", { name: "acme", exact: true }).click();
  await eventually(() => shownIds(page)).toEqual([ids[2], ids[0]]);
});

test("chosen columns fit, are remembered and exported, and a value filters", async () => {
  const page = await openPage(landfall, { viewport: { width: 1280, height: 800 } });
  await page.goto("/jobs");
  await eventually(() => headings(page)).toContain("Customer");
  // From the second visit on, the server draws the likely column without reading the keys in use.
  const html = await (await page.reload())!.text();
  expect([html.includes('title="customer"'), html.includes("/jobs/metadata-keys")]).toEqual([true, false]);
  await chooseAction(page, "Columns");
  await page.getByRole("dialog").getByLabel("order").check();
  await page.getByRole("button", { name: "Done" }).click();
  await eventually(() => new URL(page.url()).searchParams.getAll("metadataColumn")).toEqual([
    "customer",
    "order",
  ]);
  await page.goto("/jobs");
  await eventually(() => headings(page)).toContain("Customer, order");
  const table = page.getByRole("table", { name: "Jobs" });
  expect(await table.evaluate(({ parentElement: box }) => box!.scrollWidth - box!.clientWidth)).toBe(0);

  await page.getByRole("button", { name: "=Zoë & co" }).click();
  await eventually(() => shownIds(page)).toEqual([ids[3]]);
  const csv = await page.request.get(
    (await page.locator("a", { hasText: "Export CSV" }).getAttribute("href"))!,
  );
  expect(parse(await csv.body(), { bom: true }).map((record) => record.slice(-2))).toEqual([
    ["metadata.customer", "metadata.order"],
    ["'=Zoë & co", "3"],
  ]);

  await page.getByText("A kite, take 3").click();
  await page.getByRole("button", { name: /^Add price for/ }).waitFor();

  await page.goto("/jobs?metadataColumn=");
  await page.getByRole("button", { name: "More filters" }).click();
  await page.getByLabel("Error category").selectOption("Content policy");
  await page.getByRole("button", { name: "Apply" }).click();
  await eventually(() => shownIds(page)).toEqual([ids[1]]);
  expect(await table.innerText()).toMatch(/Content policy: /);
  expect(await headings(page)).not.toContain("Customer");
});

test.each(["url", "webhookPortUrl"] as const)("no odd query costs a webhook at %s", async (door) => {
  const odd = "nxtPsource=x&source=y&_rsc=z&token=hunter2&bad=%zz&who=Zo%C3%AB&who=other&__proto__=1";
  const job = sim.createJob({ ending: "completed" });
  const { headers, body } = sim.webhook(job);
  const path = `/api/webhooks/studio?long=${"x".repeat(100_000)}&${odd}`;
  const answer: any = await new Promise((resolve, reject) =>
    request(landfall[door], { method: "POST", path, headers }, (reply) => resolve(json(reply)))
      .on("error", reject)
      .end(body),
  );
  expect(answer.verdict).toBe("accepted");
  const { metadata } = (await landfall.api("GET", `/jobs/studio/${job.id}`)).body;
  expect(metadata).toEqual({ nxtPsource: "x", source: "y", _rsc: "z", bad: "%zz", who: "Zoë" });
  const delivery = (await landfall.api("GET", `/deliveries/${answer.deliveryId}`)).body;
  expect(delivery.query).toBe(odd.replace("hunter2", "[masked]"));
  expect(JSON.stringify(delivery)).not.toContain("hunter2");
});
