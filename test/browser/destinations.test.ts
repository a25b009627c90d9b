import { afterAll, beforeAll, expect, test } from "vitest";
import { SimulatedApp } from "@/lib/simulators/app";
import { expectAccessible, useBrowser } from "../support/browser";
import { query } from "../support/database";
import { type Landfall, launchLandfall } from "../support/landfall";
import { SUME_SECRET, sendWebhook } from "../support/signed-webhook";
import { until } from "../support/waiting";

const openPage = useBrowser();
let landfall: Landfall;
let app: SimulatedApp;

beforeAll(async () => {
  landfall = await launchLandfall({ env: { SUME_WEBHOOK_SECRET: SUME_SECRET } });
  app = await SimulatedApp.start();
});
afterAll(() => Promise.all([landfall.stop(), app.close()]));

test("add a destination, test it, see why it fails, resend, rotate and delete it", async () => {
  const page = await openPage(landfall, { allowErrors: /status of (400|404)/ });
  const press = (name: string) => page.getByRole("button", { name, exact: true }).last().click();
  const shownSecret = () =>
    page
      .getByRole("dialog")
      .getByText(/^whsec_/)
      .innerText();
  await page.goto("/destinations");
  await press("Add a destination");
  await page.getByLabel("Name").fill("Shop");
  await page.getByLabel("URL").fill("shop.example.test");
  await press("Add");
  await page.getByText("must start with http://").waitFor();
  await expectAccessible(page);
  await page.getByLabel("URL").fill(` ${app.url} `);
  await page.getByLabel("completed").check();
  await page.getByLabel("job.given_up").check();
  await page.getByLabel("Extra headers").fill("X-Access-Token:  let-me-in \n");
  await press("Add");
  app.secret = await shownSecret();
  await page.getByRole("link", { name: "Open the destination" }).click();
  await press("Send a test");
  await page.getByText("The test arrived").waitFor();
  await page.getByText("Only completed jobs from every source").waitFor();
  expect(await page.content()).not.toContain(app.secret);
  await press("Edit");
  expect(await page.getByLabel("Extra headers").inputValue()).toBe("X-Access-Token: ***");
  await page.getByLabel("Extra headers").fill("X-Access-Token: ***\nX-Team: shop");
  await press("Save");
  await page.getByText("X-Access-Token, X-Team").waitFor();

  app.answer = { status: 500, body: "<b>no such order</b>" };
  await press("Pause");
  await page.getByText("sent when you resume it").waitFor();
  await sendWebhook(landfall.url, "job_1");
  await page.getByText("Waits while the destination is paused").waitFor();
  await press("Resume");
  await page.getByRole("button", { name: /^[1-9] attempts?$/ }).click();
  await page.getByText("<b>no such order</b>").first().waitFor();
  await query(landfall.databaseUrl, "UPDATE forwards SET failing_since = '2020-01-01', due_at = now()");
  await page.getByText("1 dead forward").waitFor();
  await expectAccessible(page);

  await press("More actions");
  await press("Rotate secret…");
  await press("Rotate");
  app.secret = await shownSecret();
  await press("Done");
  app.answer = {};
  await press("Resend all dead");
  await until(() => app.accepted.some(({ json, verified }) => verified && json.data.jobId === "job_1"));

  await landfall.api("POST", "/jobs", { source: "sume", jobId: "job_2" });
  await landfall.api("DELETE", "/jobs/sume/job_2/poll");
  await page.reload();
  await page.getByText("job.completed, job.failed, job.canceled, job.given_up").waitFor();
  await page.getByRole("listitem").filter({ hasText: "job_2" }).getByText("given up").waitFor();

  await page.getByRole("link", { name: "job_1" }).click();
  await page.getByRole("heading", { name: "Timeline" }).waitFor();
  await page.waitForURL(/job_1/);
  await page.getByRole("button", { name: /^Resent to Shop/ }).click();
  await page.getByRole("button", { name: "What was sent" }).first().click();
  const got = app.accepted.find(({ json }) => json.data.jobId === "job_1")!;
  expect(got.headers).toMatchObject({ "x-access-token": "let-me-in", "x-team": "shop" });
  const attempts = page.getByRole("list", { name: "Attempts" });
  await attempts.getByText(got.headers["webhook-signature"]).waitFor();
  await attempts.getByRole("button", { name: "Copy as curl" }).click();
  expect(await page.evaluate("navigator.clipboard.readText()")).toContain(got.body);
  await page.getByText(`landfall replay sume job_1 --from ${landfall.url} --forward-to http`).waitFor();
  expect(await page.content()).not.toContain("let-me-in");
  await expectAccessible(page);
  await page.clock.setFixedTime(Date.now() + 6 * 60_000);
  await attempts.getByText("a verifier will refuse it").waitFor();
  await landfall.api("POST", "/jobs/sume/job_1/erase");
  await attempts.getByText("since the job was erased").waitFor();

  await page.getByRole("link", { name: "Shop" }).last().click();
  await page.getByRole("heading", { name: "Shop" }).waitFor();
  await page.getByRole("link", { name: "Destinations" }).first().click();
  await page.getByRole("row", { name: /Shop.*delivering.*2 of 2 forwards delivered/ }).waitFor();
  await page.goBack();
  await page.getByRole("heading", { name: "Shop" }).waitFor();
  await press("More actions");
  await press("Delete…");
  await press("Delete");
  await page.getByText("No destinations yet").waitFor();
});

test("add an alert channel, test it, and follow an alert to its rows", async () => {
  Object.assign(app, { secret: null, answer: {} });
  const { body } = await landfall.api("POST", "/destinations", { name: "Billing", url: app.url });
  await query(
    landfall.databaseUrl,
    `INSERT INTO alerts (kind, subject_id, title, detail, path)
    VALUES ('destination_failing', $1, 'Destination Billing keeps failing', 'Answered 500.', $2)`,
    [body.id, `/destinations/${body.id}`],
  );

  const page = await openPage(landfall);
  await page.goto("/settings/alerts");
  await page.getByRole("button", { name: "Add a channel" }).click();
  await page.getByLabel("Name").fill("On call");
  await page.getByLabel("Webhook URL").fill(`${app.url}/T0KENinPATH`);
  await page.getByRole("button", { name: "Add", exact: true }).click();
  await page.getByRole("button", { name: "Send a test" }).click();
  await page.getByText("The test arrived").waitFor();
  expect(await page.content()).not.toContain("T0KEN");
  await expectAccessible(page);

  await page.goto("/alerts");
  await page.getByRole("link", { name: "Destination Billing keeps failing" }).click();
  await page.getByRole("heading", { name: "Billing" }).waitFor();
  await page.getByRole("link", { name: "Destinations" }).last().click();
  await page.getByRole("row", { name: /Billing.*nothing delivered yet.*None yet/ }).waitFor();
  await expectAccessible(page);
});
