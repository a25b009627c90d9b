import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { periodAt, periodStart, shiftPeriod } from "@/lib/usage/calendar";
import { expectAccessible, useBrowser } from "@/test/support/browser";
import { type Landfall, launchLandfall } from "@/test/support/landfall";
import { addMember } from "@/test/support/sign-in";
import { storeJobs } from "@/test/usage/support";

const timezoneId = "Pacific/Auckland";
const openPage = useBrowser();
let landfall: Landfall;

const lastMonth = shiftPeriod(periodAt("month", Date.now(), timezoneId), -1);
const at = periodStart(lastMonth, timezoneId).getTime();

const rightToLeft = { customer: "شركة", model: "نموذج" };

beforeAll(async () => {
  landfall = await launchLandfall();
  await storeJobs(landfall.databaseUrl, [
    { at: at - 1, model: "clip", cost: "99", metadata: { customer: "acme" } },
    { at, model: "clip", cost: "12345.5", durationMs: 8000, metadata: { customer: "acme" } },
    { at, model: "clip", cost: "99", metadata: { customer: "acme" }, test: true },
    { at, model: "clip", cost: "2", durationMs: 4000 },
    { at, model: "reel", metadata: { customer: "initech" } },
    ...Array.from({ length: 12 }, (_, index) => ({
      at: at - 1,
      model: "still",
      ...(index > 0 && { cost: "1" }),
    })),
    { at: at - 1, model: "song" },
    {
      at: Date.parse("2020-01-15T12:00Z"),
      model: rightToLeft.model,
      metadata: { customer: rightToLeft.customer },
    },
  ]);
});
afterAll(() => landfall?.stop());

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

test("what each customer and model cost last month is two clicks away, and a price fills the gap", async () => {
  const page = await openPage(landfall, { timezoneId, allowErrors: /status of 400/ });
  const table = page.getByRole("table", { name: "Usage" });
  const rows = () =>
    expect.poll(
      async () =>
        (await table.locator("tbody tr, tfoot tr").allInnerTexts()).map((row) =>
          row.trim().replace(/\s+/g, " "),
        ),
      { timeout: 20_000 },
    );
  await page.goto("/usage");
  await page.getByText("No jobs in this period").waitFor();
  await button(page, "Last month").click();
  await button(page, "customer").click();
  await rows().toMatchObject({ 0: "acme $12,345.50 $12,345.50 – 1 0 0 8s 8s" });
  await button(page, "More groups").click();
  await page.locator(":popover-open").getByRole("button", { name: "Model" }).click();
  await page.keyboard.press("Escape");
  await rows().toEqual([
    "acme clip $12,345.50 $12,345.50 – 1 0 0 8s 8s",
    "No customer clip $2.00 $2.00 – 1 0 0 4s 4s",
    "initech reel – – – 1 0 Add price 1 – –",
    "Total $12,347.50 $12,347.50 – 3 0 1 6s 7.8s",
  ]);
  await page.getByRole("img", { name: /Spend by day/ }).hover({ position: { x: 5, y: 50 } });
  expect(await page.getByRole("tooltip").innerText()).toMatch(/Cost\s+\$12,347\.50.*unknown for 1 of 3/s);
  await expectAccessible(page);

  await table.getByRole("button", { name: "Add price for reel" }).click();
  await page.getByText("it covers past jobs too").waitFor();
  await page.getByLabel("Price in US dollars").fill("3,25");
  await page.keyboard.press("Enter");
  await page
    .getByRole("alert")
    .getByText(/has a comma/)
    .waitFor();
  await page.getByLabel("Price in US dollars").fill("$3.25");
  await button(page, "Add price").dblclick();
  await table.getByRole("cell", { name: "$12,350.75" }).waitFor();
  expect((await landfall.api("GET", "/audit?action=price.create")).body.data).toMatchObject([
    { targetName: "reel" },
  ]);

  await button(page, "Estimate").click();
  await page.waitForURL(/sort=-estimate/);
  await page.reload();
  await rows().toMatchObject({ 0: "initech reel $3.25 – $3.25 1 0 0 – –" });
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "CSV" }).click(),
  ]);
  expect(parse(readFileSync(await download.path()), { columns: true, bom: true })).toMatchObject([
    { "metadata.customer": "acme", model: "clip", costUsd: "12345.5" },
    { "metadata.customer": "initech", costUsd: "0", estimatedUsd: "3.25" },
    { "metadata.customer": "", costUsd: "2" },
  ]);

  await table.getByRole("link", { name: "acme" }).click();
  await page.getByText("job_1").waitFor();
  expect(await page.locator("[data-row]").count()).toBe(1);
});

test("an admin sets the daily limit and deletes a price, and a viewer's phone shows every amount", async () => {
  await landfall.api("POST", "/prices", { model: "other", usd: 0.000725, per: "second" });
  await storeJobs(landfall.databaseUrl, [{ at: at + 1, model: "unpriced" }], "late_");
  const page = await openPage(landfall, { timezoneId });
  await page.goto("/settings/alerts");
  await page.getByLabel("US dollars a day").fill("$50");
  await button(page, "Save").click();
  await page.getByText("Saved.").waitFor();
  expect((await landfall.api("GET", "/spend-limit")).body).toMatchObject({
    dailyUsd: 50,
    timeZone: timezoneId,
  });

  await page.getByRole("link", { name: "Prices" }).click();
  const price = page.getByRole("cell", { name: "$0.000725 per second of compute" });
  await price.waitFor();
  await button(page, "Delete this price of other").click();
  await button(page, "Delete").click();
  await price.waitFor({ state: "detached" });

  const { email, password } = await addMember(landfall, "viewer@example.test", "viewer");
  const phone = await openPage(
    { ...landfall, admin: { email, password } },
    { timezoneId, viewport: { width: 360, height: 740 } },
  );
  await phone.goto("/usage?period=last-month");
  await phone.getByText("An admin can add a price").waitFor();
  const amounts = phone.getByRole("table", { name: "Usage" }).getByText("$12,347.50");
  await amounts.first().waitFor();
  for (const amount of await amounts.all()) {
    const { x, width } = (await amount.boundingBox())!;
    expect(x + width).toBeLessThan(360);
  }
  expect(await phone.evaluate("document.documentElement.scrollWidth")).toBe(360);
  expect(await phone.getByRole("button", { name: /Add price/ }).count()).toBe(0);
});

test("on a phone, no label says what is untrue", async () => {
  const phone = await openPage(landfall, {
    timezoneId: "UTC",
    hasTouch: true,
    viewport: { width: 320, height: 740 },
  });
  const day = "from=2020-01-15&to=2020-01-16";

  // The filter lets estimated jobs through, so it must not call their cost unknown.
  await phone.goto(`/usage?${day}&hasCost=false&by=metadata.customer,model,errorCategory`);
  await phone.getByText("No reported cost", { exact: true }).waitFor();
  const row = phone.getByRole("table", { name: "Usage" });
  await row.getByText("No error, or erased").waitFor();
  const leftOf = async (text: string) => (await row.getByText(text).boundingBox())!.x;
  expect(await leftOf(rightToLeft.customer)).toBeLessThan(await leftOf(rightToLeft.model));

  await phone.goto(`/jobs?${day}`);
  const chart = phone.getByRole("img", { name: /Jobs over time/ });
  const { x, width } = (await phone.getByText("18:00", { exact: true }).boundingBox())!;
  expect(x + width).toBeLessThan(320);

  // A tap shows a bar's values, and only a second one leaves for its jobs.
  const box = (await chart.boundingBox())!;
  await chart.tap({ position: { x: box.width / 2 + 1, y: 20 } });
  expect(await phone.getByRole("tooltip").innerText()).toMatch(/^Jan 15, 12:00 – .*completed\s+1\b/s);
  await button(phone, "View these jobs").tap();
  await phone.waitForURL(/from=2020-01-15T12:00/);
});

test("the Overview, like Usage, offers no price for one gap among reported costs", async () => {
  const page = await openPage(landfall);
  await page.goto("/?range=90d");
  await button(page, "Add price for song").waitFor();
  // The costliest comes first, though another has more jobs.
  const models = page.getByRole("list", { name: "By model" }).getByRole("listitem");
  expect(await models.first().innerText()).toMatch(/^clip\s+\$12,446\.50/);
  await models.getByText("still").waitFor();
  await page.getByRole("list", { name: "By customer" }).getByRole("link", { name: "$12,444.50" }).waitFor();
  expect(await button(page, "Add price for still").count()).toBe(0);
});
