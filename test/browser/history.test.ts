import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { jobPath } from "@/lib/jobs/paths";
import { Simulator } from "@/lib/simulators/simulator";
import { SEEDED, seedJobs } from "../bench/seed";
import { expectAccessible, useBrowser } from "../support/browser";
import { type Landfall, launchLandfall } from "../support/landfall";
import { chooseAction } from "./jobs-menu";

const openPage = useBrowser();
let landfall: Landfall;
let sume: Simulator;
let openrouter: Simulator;

beforeAll(async () => {
  [sume, openrouter] = await Promise.all([Simulator.start("sume"), Simulator.start("openrouter")]);
  landfall = await launchLandfall({
    env: {
      SUME_WEBHOOK_SECRET: sume.secret,
      OPENROUTER_WEBHOOK_SECRET: openrouter.secret,
      OPENROUTER_API_URL: openrouter.url,
      OPENROUTER_API_KEY: openrouter.apiKey,
    },
  });
  sume.webhookUrl = `${landfall.url}/api/webhooks/sume`;
  openrouter.webhookUrl = `${landfall.url}/api/webhooks/openrouter`;
  await seedJobs(landfall.databaseUrl, 600);
});
afterAll(() => Promise.all([landfall.stop(), sume.close(), openrouter.close()]));

const eventually = <Value>(read: () => Promise<Value> | Value) => expect.poll(read, { timeout: 15_000 });
const rows = (page: Page) => page.locator("[data-row]");
const rowKeys = (page: Page) =>
  rows(page).evaluateAll((all) => all.map((row) => row.getAttribute("data-row")));
const param = (page: Page, name: string) => new URL(page.url()).searchParams.get(name);

async function listed(query: string): Promise<string[]> {
  const { body } = await landfall.api("GET", `/jobs?${query}`);
  return body.data.map((job) => `${job.source}/${job.jobId}`);
}

test("filters and the time range live in the URL, and Back undoes them", async () => {
  const page = await openPage(landfall);
  await page.goto("/jobs");
  await eventually(() => rowKeys(page)).toEqual(await listed(""));
  await expectAccessible(page);
  await page.getByRole("button", { name: "Older" }).click();
  await eventually(() => rowKeys(page)).toEqual((await listed("limit=100")).slice(50));

  await page.getByLabel("Outcome", { exact: true }).selectOption("failed");
  await eventually(() => rowKeys(page)).toEqual(await listed("outcome=failed"));
  await page.getByLabel("Search jobs").fill("gpu QUOTA");
  await eventually(() => rows(page).count()).toBe(1);
  await eventually(() => param(page, "q")).toBe("gpu QUOTA");
  await page.goBack();
  await eventually(() => rowKeys(page)).toEqual(await listed("outcome=failed"));

  const box = (await page.getByRole("img", { name: /Jobs over time/ }).boundingBox())!;
  await page.mouse.move(box.x + box.width * 0.2, box.y + 20);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width * 0.6, box.y + 20);
  await page.mouse.up();
  await eventually(() => param(page, "to")).toBeTruthy();
  const inRange = await listed(new URL(page.url()).search.slice(1));
  expect(inRange.length).toBeLessThan((await listed("outcome=failed")).length);
  await eventually(() => rowKeys(page)).toEqual(inRange);

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    chooseAction(page, "Export JSON Lines"),
  ]);
  const exported = Buffer.concat(await (await download.createReadStream()).toArray());
  expect(exported.toString().trimEnd().split("\n")).toHaveLength(inRange.length);

  await page.getByRole("button", { name: "More filters" }).click();
  await page.getByLabel("Overflowed").check();
  await page.getByRole("button", { name: "Apply" }).click();
  await page.getByRole("button", { name: "Clear filters" }).click();
  await eventually(() => rowKeys(page)).toEqual(await listed(""));
});

test("the keyboard steps through rows, and new ones wait until the list is free", async () => {
  const page = await openPage(landfall, { colorScheme: "dark" });
  const keys = await listed("");
  await page.goto("/jobs");
  await rows(page).first().waitFor();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  const panel = page.getByRole("complementary", { name: "Job" });
  await panel.getByRole("button", { name: keys[1].split("/")[1] }).waitFor();
  await page.keyboard.press("ArrowDown");
  await eventually(() => param(page, "selected")).toBe(keys[2]);
  await panel.getByRole("list", { name: "Timeline" }).waitFor();
  await expectAccessible(page);

  await page.keyboard.press("Escape");
  await panel.waitFor({ state: "detached" });
  expect(await page.locator(":focus").getAttribute("data-row")).toBe(keys[2]);
  await rows(page).nth(4).hover();
  await page.keyboard.press("/");
  expect(await page.locator(":focus").getAttribute("aria-label")).toBe("Search jobs");

  const job = sume.createJob();
  await sume.finish(job);
  await page.getByRole("button", { name: "Show 1 new" }).waitFor();
  expect(await rowKeys(page)).toEqual(keys);
  await page.mouse.move(0, 0);
  await eventually(async () => (await rowKeys(page))[0]).toBe(`sume/${job.id}`);
});

test("a job's page tells its whole story, whatever its id holds", async () => {
  const jobId = "../a b/%2F%?x=1#<script>é";
  const body = (seed: string) =>
    `{"event":"job.failed","job_id":${JSON.stringify(jobId)},"error":{"message":"<b>No</b>"},"seed":${seed}}`;
  await sume.send(sume.sign(body("1"), { secret: sume.newSecret() }));
  await sume.send(sume.sign(body("9007199254740993")));
  await sume.send(sume.sign(body("9007199254740995")));
  expect((await landfall.api("GET", jobPath("sume", jobId))).body).toMatchObject({
    jobId,
    outcome: "failed",
    duplicates: 1,
    retries: 1,
  });

  const page = await openPage(landfall);
  await page.goto("/jobs?hasRetries=true&hasDuplicates=true&range=1h");
  await rows(page).getByText("<b>No</b>").click();
  await page.getByRole("link", { name: "Open as a page" }).click();
  await page.waitForURL(/\/jobs\/sume\//);
  await page.reload();
  await page.getByText("<b>No</b>").waitFor();
  await page.getByRole("button", { name: jobId }).click();
  expect(await page.evaluate("navigator.clipboard.readText()")).toBe(jobId);

  const entries = page.getByRole("list", { name: "Timeline" }).getByRole("listitem");
  expect((await entries.allInnerTexts()).map((text) => text.split("\n")[0])).toEqual([
    "Webhook rejected",
    "Webhook accepted",
    "Duplicate webhook",
  ]);
  await entries.last().getByRole("button").click();
  await page.getByText('- "seed": 9007199254740993').waitFor();
  await page.getByText('+ "seed": 9007199254740995').waitFor();
  await page.getByText("9007199254740995", { exact: true }).waitFor();
  await expectAccessible(page);
});

test("a huge, deeply nested body opens a part at a time", async () => {
  const deep = "[".repeat(50_000) + "]".repeat(50_000);
  await sume.send(
    sume.sign(
      `{"event":"job.completed","job_id":"huge","deep":${deep},"wide":[${"1234567,".repeat(1_200_000)}0]}`,
    ),
  );
  const page = await openPage(landfall);
  await page.goto(jobPath("sume", "huge"));
  await page.getByRole("button", { name: /accepted/ }).click();
  await page.getByRole("button", { name: '"deep"' }).click();
  await page.getByRole("button", { name: '"wide"' }).click();
  await eventually(() => page.getByText("1234567", { exact: true }).count()).toBe(100);
});

test("outputs are previewed, keyed ones through the server, and expired links are marked", async () => {
  const image = sume.createJob({ media: "image" });
  await sume.finish(image);
  const page = await openPage(landfall);
  await page.goto(jobPath("sume", image.id));
  await eventually(() =>
    page.getByAltText("The job's output").evaluate((img: any) => img.naturalWidth),
  ).toBeGreaterThan(0);

  const audio = sume.createJob({ media: "audio" });
  await sume.finish(audio);
  await page.goto(jobPath("sume", audio.id));
  await eventually(() => page.locator("audio").evaluate((player: any) => player.duration)).toBe(2);

  const video = openrouter.end(openrouter.createJob());
  const event = JSON.parse(openrouter.webhook(video).body.toString());
  Object.assign(event.data, { urls: [openrouter.mediaUrl(video)], expires_at: 1_700_000_000 });
  await openrouter.send(openrouter.sign(JSON.stringify(event)));
  const [reply] = await Promise.all([
    page.waitForResponse(/\/outputs\/\d/),
    page.goto(jobPath("openrouter", video.id)),
  ]);
  expect([reply.status(), reply.headers()["content-type"]]).toEqual([206, "video/mp4"]);
  await page.getByText("The provider's link expired").waitFor();
  await page.getByText("Copying is off, since LANDFALL_FILES is off.").waitFor();
  await page.goto("/jobs?view=gallery");
  await page.getByText("The gallery draws its pictures from Landfall's copies").waitFor();
  await chooseAction(page, "Copy files");
  await page.getByRole("dialog").getByText("Copying is off").waitFor();
  expect(await page.getByRole("button", { name: /^Copy the files of/ }).isDisabled()).toBe(true);
});

test("the overview's numbers lead to their rows, also on a phone", async () => {
  await sume.send(sume.sign("{}", { secret: sume.newSecret() }));
  const page = await openPage(landfall, {
    viewport: { width: 375, height: 720 },
    timezoneId: "Asia/Kathmandu",
  });
  await page.goto("/?range=30d");
  await page.getByRole("link", { name: /rejected deliver(y|ies) at sume/ }).waitFor();
  const error = page.getByRole("link", { name: SEEDED.commonError });
  const count = Number((await error.innerText()).match(/\d+$/)![0]);
  await expectAccessible(page);
  const overhang = () => page.evaluate("document.documentElement.scrollWidth - innerWidth");
  expect(await overhang()).toBe(0);

  await error.click();
  await eventually(() => rows(page).count()).toBe(count);
  expect(new Date(param(page, "from")!).toISOString()).toContain("T18:15:00");
  expect(await overhang()).toBe(0);
});

test("a search for a job that was only rejected leads to its rejection", async () => {
  const job = sume.createJob({ ending: "completed" });
  await sume.deliver(job, { secret: sume.newSecret() });
  const page = await openPage(landfall);
  await page.goto(`/jobs?q=${job.id}`);
  await page.getByRole("link", { name: "See why" }).click();
  await page.getByRole("complementary", { name: "Delivery" }).getByText(job.id).first().waitFor();
});

test("only the ticked rows are redelivered", async () => {
  const jobs = [1, 2, 3].map((number) => openrouter.createJob({ id: `ticked-${number}` }));
  for (const job of jobs) await openrouter.finish(job);
  const page = await openPage(landfall);
  await page.goto("/jobs?q=ticked-");
  await page.getByLabel("Select every job on this page").check();
  await page.getByLabel("Select ticked-2").uncheck();
  await page
    .getByRole("region", { name: "Selected jobs" })
    .getByRole("button", { name: "Redeliver" })
    .click();
  await page.getByRole("dialog").getByRole("button", { name: "Redeliver 2 jobs" }).click();
  await page.getByRole("dialog").getByText("2 polled").waitFor();
  const asked = openrouter.calls.flatMap(({ path }) => path.match(/ticked-\d$/) ?? []);
  expect(asked.sort()).toEqual(["ticked-1", "ticked-3"]);
});

test("an id that is not encoded correctly is refused with the cause", async () => {
  const response = await fetch(`${landfall.url}/api/v1/jobs/sume/100%`);
  expect([response.status, (await response.json()).error.message]).toEqual([
    400,
    expect.stringContaining("%25"),
  ]);
});

test("an unknown job can still be asked for", async () => {
  const job = openrouter.createJob({ ending: "failed" });
  const page = await openPage(landfall, { allowErrors: /status of 404/ });
  await page.goto(jobPath("openrouter", job.id));
  await page.getByText("has no job").waitFor();
  await page.getByRole("button", { name: "Redeliver from OpenRouter" }).click();
  await page
    .getByRole("list", { name: "Timeline" })
    .getByRole("button", { name: /^Polled/ })
    .click();
  await page.getByText(`"${job.id}"`, { exact: true }).waitFor();
});

test("a list that cannot be loaded says why", async () => {
  const page = await openPage(landfall, { allowErrors: /status of 400/ });
  await page.goto("/jobs?outcome=done");
  await page.getByRole("alert").getByText("must be one of").waitFor();
});
