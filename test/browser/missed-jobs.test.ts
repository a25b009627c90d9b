import { expect, onTestFinished, test } from "vitest";
import { Simulator } from "@/lib/simulators/simulator";
import { expectAccessible, useBrowser } from "@/test/support/browser";
import { query } from "@/test/support/database";
import { launchLandfall } from "@/test/support/landfall";
import { expectToFitPhone } from "./phone-layout";

const openPage = useBrowser();

test("a source's page shows a failing check, then what it found, and saves the choice for uncertain jobs", async () => {
  const landfall = await launchLandfall();
  const webhookUrl = "https://old-tunnel.example.test/api/webhooks/replicate";
  const sim = await Simulator.start("replicate", { webhookUrl });
  onTestFinished(async () => void (await Promise.all([landfall.stop(), sim.close()])));
  sim.showsWebhookUrls = true;
  const job = sim.createJob({ ending: "completed", finishedAt: new Date(Date.now() - 180_000) });
  const checkNow = () =>
    query(landfall.databaseUrl, "UPDATE list_checks SET since = now() - interval '5 min', due_at = now()");

  await landfall.api("POST", "/sources", { slug: "replicate", ...sim.sourceInput() });
  sim.fail(503);
  await checkNow();
  const page = await openPage(landfall);
  await page.goto("/sources/replicate#missed-jobs");
  await page.getByText("The check of Replicate's list failed").waitFor();

  sim.mend();
  await checkNow();
  await page.getByRole("row").filter({ hasText: job.id }).getByText("old-tunnel.example.test").waitFor();
  await page.getByText("Last checked").waitFor();
  await expectAccessible(page);
  await expectToFitPhone(page);

  await page.getByLabel("When Landfall is unsure that a missed job belongs here").selectOption("import");
  await page.getByRole("button", { name: "Save this choice" }).click();
  await page.getByText("Saved").waitFor();
  expect((await landfall.api("GET", "/sources/replicate")).body.uncertainJobs).toBe("import");
});
