import { createHash } from "node:crypto";
import { mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { SimulatedApp } from "@/lib/simulators/app";
import { CLIP_BASE64 } from "@/lib/simulators/clip";
import { type Loopback, listenOnLoopback } from "@/lib/simulators/loopback";
import { Simulator } from "@/lib/simulators/simulator";
import type { SimulatedJob } from "@/lib/simulators/types";
import { expectAccessible, useBrowser } from "@/test/support/browser";
import { type Landfall, launchLandfall } from "@/test/support/landfall";
import { addMember } from "@/test/support/sign-in";
import { until } from "@/test/support/waiting";
import { chooseAction } from "./jobs-menu";

const openPage = useBrowser();
const scratch = mkdtempSync(join(tmpdir(), "landfall-test-"));
const folder = join(scratch, "files");
const servers: Pick<Loopback, "close">[] = [];
let landfall: Landfall;

beforeAll(async () => {
  landfall = await launchLandfall({
    env: { LANDFALL_FILES: folder, LANDFALL_FILES_PRIVATE_HOSTS: "127.0.0.1", LANDFALL_FILES_MIN_FREE: "0" },
  });
});
afterAll(async () => {
  await Promise.all([landfall?.stop(), ...servers.map((server) => server.close())]);
  rmSync(scratch, { recursive: true, force: true });
});

async function sourceFor(provider: "sume" | "replicate", slug: string, fields = {}) {
  const sim = await Simulator.start(provider, { webhookUrl: `${landfall.url}/api/webhooks/${slug}` });
  servers.push(sim);
  await landfall.api("POST", "/sources", { slug, ...sim.sourceInput(), apiKey: null, ...fields });
  return sim;
}

async function finished(sim: Simulator, fields: Partial<SimulatedJob> = {}) {
  const job = sim.createJob(fields);
  await sim.finish(job);
  return job;
}

async function finishedWithLinks(replicate: Simulator, output: string[]) {
  const job = replicate.end(replicate.createJob());
  const prediction = JSON.parse(replicate.webhook(job).body.toString());
  await replicate.send(replicate.sign(JSON.stringify({ ...prediction, output })));
  return job;
}

const filesOnce = (state: string, slug: string, { id }: SimulatedJob) =>
  until(async () => {
    const files = (await landfall.api("GET", `/jobs/${slug}/${id}`)).body.outputs.map(({ file }) => file);
    return files.every((file) => file?.state === state) && files;
  });

const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });
const badge = (within: Page | Locator, text: string) => within.getByText(text, { exact: true });
const eventually = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: 20_000 });
/** A file's own link is at the webhook port. */
const inDashboard = ({ url }: { url: string }) => landfall.url + new URL(url).pathname;
const sha256 = (bytes: Buffer) => createHash("sha256").update(bytes).digest("hex");

test("a video still plays, and downloads from the forward's link, after the provider's link has died", async () => {
  const app = await SimulatedApp.start();
  servers.push(app);
  const sim = await sourceFor("replicate", "clips");
  await landfall.api("POST", "/destinations", { name: "App", url: app.url, sources: ["clips"] });
  const job = await finished(sim, { media: "video" });
  const forward = await until(() => app.received[0]);
  await filesOnce("kept", "clips", job);
  sim.fail(404);
  const [{ url, file }] = forward.json.data.outputs as any;
  expect((await fetch(url)).status).toBe(404);

  const clip = sha256(Buffer.from(CLIP_BASE64, "base64"));
  expect(sha256(Buffer.from(await (await fetch(file.url)).arrayBuffer()))).toBe(clip);

  const page = await openPage(landfall);
  await page.goto(`/jobs/clips/${job.id}`);
  await badge(page, "kept").waitFor();
  const video = page.locator("video");
  await video.evaluate((player: any) => Object.assign(player, { muted: true }).play());
  await eventually(() =>
    video.evaluate((player: any) => player.played.length && player.played.end(0)),
  ).toBeGreaterThan(0.2);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Download" }).first().click(),
  ]);
  expect(download.suggestedFilename()).toMatch(/\.mp4$/);
  expect(sha256(await readFile(await download.path()))).toBe(clip);
  await expectAccessible(page);

  await button(page, "More actions").click();
  await button(page, "Replace links").click();
  await button(page.getByRole("dialog"), "Replace").click();
  await page.getByText("The old links have stopped working.").waitFor();
  expect((await fetch(file.url)).status).toBe(404);
  await eventually(() => video.evaluate((player: any) => player.readyState)).toBeGreaterThan(0);
});

test("a waiting file says why, and Try again copies it", async () => {
  const sim = await sourceFor("replicate", "busy");
  sim.fail(429, { retryAfterSeconds: 300 });
  const job = await finished(sim);
  const page = await openPage(landfall, { allowErrors: /status of 429|ERR_BLOCKED_BY_ORB/ });
  await page.goto("/jobs?files=waiting");
  await page.locator("[data-row]", { hasText: job.id }).press("Enter");
  await page.getByText(/answered 429\. Landfall tries again in \dm/).waitFor();
  expect(await badge(page, "waiting").count()).toBe(1);

  sim.mend();
  await button(page, "Try again now").dblclick();
  await badge(page, "kept").waitFor();
  await eventually(() =>
    page.getByAltText("The job's output").evaluate((img: any) => img.naturalWidth),
  ).toBeGreaterThan(0);
  expect(await button(page, "Try again now").count()).toBe(0);
  expect(await page.getByRole("dialog", { name: /Replace the links/ }).count()).toBe(0);
});

test("a lost file needs attention, marks its job, can be filtered on and tells a viewer why", async () => {
  const sim = await sourceFor("replicate", "losses");
  const whole = await finished(sim);
  // The simulator again, by a name that is not listed.
  const job = await finishedWithLinks(sim, [sim.mediaUrl(whole).replace("127.0.0.1", "localhost")]);
  await filesOnce("failed", "losses", job);

  const page = await openPage(landfall, { signedIn: false });
  const { email, password } = await addMember(landfall, "viewer@example.test", "viewer");
  await page.request.post("/api/auth/sign-in/email", { data: { email, password }, failOnStatusCode: true });
  await page.goto("/");
  await page.getByRole("link", { name: /1 job has lost a file/ }).click();
  const rows = page.locator("[data-row]");
  await rows.filter({ hasText: job.id }).getByText("file lost").click();
  expect(await rows.count()).toBe(1);
  await page.getByText(/is a private address.*LANDFALL_FILES_PRIVATE_HOSTS/).waitFor();
  expect(await badge(page, "lost").count()).toBe(1);
  expect(await button(page, "Try again now").isDisabled()).toBe(true);
  await expectAccessible(page);

  await page.keyboard.press("Escape");
  await button(page, "Actions").click();
  expect(await button(page, "Copy files…").isDisabled()).toBe(true);
  await page.keyboard.press("Escape");
  await button(page, "Remove filter: Has a lost file").click();
  await rows.filter({ hasText: whole.id }).waitFor();
  expect(await rows.filter({ hasText: "file lost" }).count()).toBe(1);
});

test("the gallery shows a thumbnail, a poster or the first frame, and follows the keyboard", async () => {
  const sim = await sourceFor("sume", "studio");
  const jobs = [
    await finished(sim, { media: "video" }),
    await finished(sim, { media: "video", hasPoster: true }),
    await finished(sim, { media: "image" }),
  ] as const;
  const [, [, poster], [image]] = await Promise.all(jobs.map((job) => filesOnce("kept", "studio", job)));
  await sim.finish(sim.createJob({ error: "The prompt was refused." }), "failed");
  sim.fail(404);

  const page = await openPage(landfall, { viewport: { width: 375, height: 900 } });
  await page.goto("/jobs?source=studio");
  await button(page, "Gallery").click();
  await page.waitForURL(/source=studio.*view=gallery/);
  const tiles = page.getByRole("list", { name: "Jobs" }).getByRole("listitem");
  const tileOf = ({ id }: SimulatedJob) => tiles.filter({ hasText: id });
  const pictureOf = (job: SimulatedJob) =>
    tileOf(job)
      .locator("img")
      .evaluate((img: any) => img.naturalWidth > 0 && img.src);
  await tiles.getByText("The prompt was refused.").waitFor();
  await eventually(() => pictureOf(jobs[2])).toBe(`${inDashboard(image)}?thumbnail`);
  await eventually(() => pictureOf(jobs[1])).toBe(`${inDashboard(poster)}?thumbnail`);
  const opacityOfFrame = () =>
    tileOf(jobs[0])
      .locator("canvas")
      .evaluate((canvas: any) => canvas.getContext("2d").getImageData(10, 10, 1, 1).data[3]);
  await eventually(opacityOfFrame).toBe(255);
  expect(await tiles.locator("canvas, video").count()).toBe(1);
  expect(await page.evaluate("document.documentElement.scrollWidth - innerWidth")).toBe(0);
  await expectAccessible(page);

  await tileOf(jobs[2]).press("ArrowRight");
  await page.keyboard.press("Enter");
  await page.waitForURL(new RegExp(`selected=.*${jobs[1].id}`));
  await badge(page, "side file").waitFor();
});

test("past jobs' files are copied in bulk, once their source copies files", async () => {
  const sim = await sourceFor("replicate", "past", { copyFiles: false });
  const [job] = [await finished(sim), await finished(sim)];
  const page = await openPage(landfall);
  await page.goto(`/jobs/past/${job.id}`);
  await badge(page, "not copied").waitFor();
  await page.locator("p", { hasText: "is set not to copy files" }).getByRole("link").click();
  await page.getByLabel("Copy each job's files").check();
  await button(page, "Save job settings").click();
  await page.getByRole("status").getByText("Saved").waitFor();

  await page.getByRole("link", { name: "this source's jobs" }).click();
  await chooseAction(page, "Copy files");
  await button(page, "Copy the files of 2 jobs").dblclick();
  await page.getByRole("dialog").getByText("2 kept").waitFor();
  await filesOnce("kept", "past", job);
});

test.each([
  ["html", "text/html", "<script>localStorage.ran = 1</script>"],
  [
    "svg",
    "image/svg+xml",
    '<svg xmlns="http://www.w3.org/2000/svg"><script>localStorage.ran = 1</script></svg>',
  ],
])("an output in %s is a download, and cannot run", async (ending, type, content) => {
  const host = await listenOnLoopback(
    (_, response) => void response.writeHead(200, { "content-type": type }).end(content),
  );
  servers.push(host);
  const job = await finishedWithLinks(await sourceFor("replicate", ending), [`${host.url}/output.${ending}`]);
  const [file] = await filesOnce("kept", ending, job);

  const page = await openPage(landfall);
  await page.goto(`/jobs/${ending}/${job.id}`);
  await badge(page, "kept").waitFor();
  expect(await page.locator("main :is(img, iframe, object, embed)").count()).toBe(0);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.evaluate(`location.assign(${JSON.stringify(inDashboard(file))})`),
  ]);
  expect(await readFile(await download.path(), "utf8")).toBe(content);
  expect(await page.evaluate("localStorage.ran")).toBeUndefined();
});

test("while the store cannot be used, the pages say so, and then the file is copied", async () => {
  const sim = await sourceFor("replicate", "paused");
  renameSync(folder, `${folder}-away`);
  writeFileSync(folder, "Not a folder");
  const job = await finished(sim);
  const page = await openPage(landfall);
  await page.goto("/settings/retention");
  await page.getByRole("alert").getByText("Copying is paused").waitFor();
  await page.goto(`/jobs/paused/${job.id}`);
  await page.getByText(/^Copying is paused\./).waitFor();

  rmSync(folder);
  renameSync(`${folder}-away`, folder);
  await badge(page, "kept").waitFor({ timeout: 40_000 });
  expect(await page.getByText("Copying is paused").count()).toBe(0);
});
