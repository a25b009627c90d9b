import { afterAll, beforeAll, expect, test } from "vitest";
import { jobPath } from "@/lib/jobs/paths";
import { Simulator } from "@/lib/simulators/simulator";
import { useBrowser } from "../support/browser";
import { type Landfall, launchLandfall } from "../support/landfall";

const openPage = useBrowser();
let landfall: Landfall;
let sender: Simulator;

beforeAll(async () => {
  landfall = await launchLandfall();
  sender = await Simulator.start("standard", { webhookUrl: `${landfall.url}/api/webhooks/renders` });
  await landfall.api("POST", "/sources", { slug: "renders", ...sender.sourceInput() });
});
afterAll(() => Promise.all([landfall.stop(), sender.close()]));

/** Each is special to Next's router, or to a file server. */
const IDS = [
  "scene.rsc",
  "scene.rsc.rsc",
  "scene.prefetch.rsc",
  "a.segments/_tree.segment.rsc",
  "scene.json",
  "scene.txt",
  "scene.html",
  "scene.action",
  "index",
  "[jobId]",
  "nxtPjobId",
  "(.)scene",
  "a//b\\c",
  "100%2Ersc",
];

test.each(IDS)("the job %s has its page and its API route", async (id) => {
  const model = `model-${IDS.indexOf(id)}`;
  await sender.finish(sender.createJob({ id, model }));
  expect((await landfall.api("GET", jobPath("renders", id))).body.jobId).toBe(id);

  const page = await openPage(landfall);
  await page.goto(jobPath("renders", id));
  await page.getByText(model, { exact: true }).first().waitFor();
  await page.getByText(id, { exact: true }).first().waitFor();
});

test("a link to such a job opens its page, also by way of signing in", async () => {
  const id = "linked.rsc";
  const { json } = await sender.finish(sender.createJob({ id, model: "linked-model" }));
  const page = await openPage(landfall);
  await page.goto(`/deliveries/${json.deliveryId}`);
  await page.locator('a[href^="/jobs/renders/"]').first().click();
  await page.getByRole("heading", { name: /from linked-model$/ }).waitFor();
  await page.getByText("linked-model").first().waitFor();

  const signIn = await fetch(landfall.url + jobPath("renders", id), { redirect: "manual" });
  const next = new URL(signIn.headers.get("location")!, landfall.url).searchParams.get("next")!;
  expect(decodeURIComponent(next)).toBe(`/jobs/renders/${id}`);
});
