import { setTimeout as pause } from "node:timers/promises";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { MAX_FILTER_VALUES } from "@/lib/jobs/metadata-pairs";
import { SimulatedApp } from "@/lib/simulators/app";
import { Simulator } from "@/lib/simulators/simulator";
import { SEEDED, seedJobs } from "../bench/seed";
import { expectAccessible, useBrowser } from "../support/browser";
import { type Landfall, launchLandfall } from "../support/landfall";
import { query } from "../support/postgres";
import { chooseAction } from "./jobs-menu";

const openPage = useBrowser();
let landfall: Landfall;
let sume: Simulator;

beforeAll(async () => {
  sume = await Simulator.start("sume");
  landfall = await launchLandfall({ env: { SUME_WEBHOOK_SECRET: sume.secret } });
  sume.webhookUrl = `${landfall.url}/api/webhooks/sume`;
  await seedJobs(landfall.databaseUrl, 6216);
});
afterAll(() => Promise.all([landfall.stop(), sume.close()]));

const eventually = <Value>(read: () => Promise<Value> | Value) => expect.poll(read, { timeout: 20_000 });
const rows = (page: Page) => page.locator("[data-row]");
const rowKeys = (page: Page) =>
  rows(page).evaluateAll((all) => all.map((row) => row.getAttribute("data-row")));
const param = (page: Page, name: string) => new URL(page.url()).searchParams.get(name);
const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

async function listed(search: string): Promise<string[]> {
  const { body } = await landfall.api("GET", `/jobs?${search}`);
  return body.data.map((job) => `${job.source}/${job.jobId}`);
}

async function arrive(count: number) {
  for (let sent = 0; sent < count; sent++) await sume.finish(sume.createJob());
}

test.each([
  ["/jobs", "Search jobs", "q"],
  ["/rejected?source=sume", "Find by job id", "jobId"],
])("%s keeps every letter typed at an uneven pace on a slow machine", async (path, label, name) => {
  const text = "prompt refused by policy";
  const gaps = [215, 60, 230, 205, 260, 120, 245, 290, 210];
  const page = await openPage(landfall);
  await page.goto(path);
  await page.getByRole("option", { name: "openrouter" }).waitFor({ state: "attached" });
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Emulation.setCPUThrottlingRate", { rate: 6 });
  await page.getByLabel(label).click();

  // A person does not wait for the page to take one key before pressing the next.
  const presses: Promise<unknown>[] = [];
  for (const [place, letter] of [...text].entries()) {
    presses.push(devtools.send("Input.dispatchKeyEvent", { type: "char", text: letter }));
    await pause(gaps[place % gaps.length]);
  }
  await Promise.all(presses);
  await eventually(() => param(page, name)).toBe(text);
  expect(await page.getByLabel(label).inputValue()).toBe(text);

  await page.getByRole("button", { name: /^Clear( all)?$/ }).click();
  await eventually(() => param(page, name)).toBeNull();
});

test("Back empties a search box that still has the focus", async () => {
  const page = await openPage(landfall);
  await page.goto("/jobs");
  await rows(page).first().waitFor();
  await page.getByLabel("Search jobs").fill("clip");
  await eventually(() => param(page, "q")).toBe("clip");
  await page.goBack();
  await eventually(() => page.getByLabel("Search jobs").inputValue()).toBe("");
});

test("paging while webhooks arrive shows each row once", async () => {
  const before = await listed("limit=100");
  const page = await openPage(landfall);
  await page.goto("/jobs");
  await rows(page).nth(45).hover();
  await arrive(7);
  await page.getByRole("button", { name: "Show 7 new" }).waitFor();
  await page.getByRole("button", { name: "Older" }).hover();
  expect(await rowKeys(page)).toEqual(before.slice(0, 50));
  await press(page, "Older");
  await eventually(() => rowKeys(page)).toEqual(before.slice(50));
  expect((await rows(page).first().boundingBox())!.y).toBeGreaterThan(0);

  await eventually(() => param(page, "jobs-page")).toBeTruthy();
  await page.reload();
  await eventually(() => rowKeys(page)).toEqual(before.slice(50));
  await arrive(3);
  await press(page, "Newer");
  await eventually(() => rowKeys(page)).toEqual(before.slice(0, 50));
  await expectAccessible(page);
  await press(page, "Newer");
  await eventually(() => rowKeys(page)).toEqual(await listed("limit=10"));
  await press(page, "Older");
  await eventually(() => rowKeys(page)).toEqual(before.slice(0, 50));

  await page.getByLabel("Outcome", { exact: true }).selectOption("failed");
  await eventually(() => rowKeys(page)).toEqual(await listed("outcome=failed"));
  await eventually(() => new URL(page.url()).search).toBe("?outcome=failed");
  await page.goBack();
  await eventually(() => rowKeys(page)).toEqual(before.slice(0, 50));
  await press(page, "Latest");
  await eventually(() => rowKeys(page)).toEqual(await listed(""));
});

test("Last hour slides, keeps its ticks, and can be pinned for another time zone", async () => {
  await query(
    landfall.databaseUrl,
    `INSERT INTO jobs (source_id, job_id, created_at, updated_at)
     SELECT 1, 'aged-' || age, now() - make_interval(mins => age), now() FROM unnest(ARRAY[5, 50]) AS age`,
  );
  const page = await openPage(landfall, { timezoneId: "Asia/Kathmandu" });
  await page.goto("/jobs?range=1h&q=aged-");
  await eventually(() => rows(page).count()).toBe(2);
  const since = () => page.getByText(/^Since /).innerText();
  const firstStart = await since();
  await page.getByLabel("Select aged-5", { exact: true }).check();

  await page.clock.setFixedTime(Date.now() + 20 * 60_000);
  await eventually(since).not.toBe(firstStart);
  await page.getByRole("link", { name: "1 pending" }).waitFor();
  await page.getByRole("region", { name: "Selected jobs" }).getByRole("button", { name: "Clear" }).click();
  await page.mouse.move(0, 0);
  await eventually(() => rowKeys(page)).toEqual([expect.stringMatching(/aged-5$/)]);

  await press(page, "Pin this range");
  await eventually(() => param(page, "to")).toBeTruthy();
  const colleague = await openPage(landfall, { timezoneId: "America/Lima" });
  await colleague.goto(page.url());
  await eventually(() => rowKeys(colleague)).toEqual([expect.stringMatching(/aged-5$/)]);
});

test("an open row's panel has the focus, gives it back, and is all there is on a phone", async () => {
  const keys = await listed("");
  const page = await openPage(landfall);
  await page.goto("/jobs");
  const panel = page.getByRole("complementary", { name: "Job" });
  const isFocusInPanel = () => panel.evaluate((aside) => aside.contains(document.activeElement));
  async function expectOpen(place: number) {
    await eventually(() => param(page, "selected")).toBe(keys[place]);
    expect(await isFocusInPanel()).toBe(true);
  }
  for (const place of [30, 28, 28]) {
    await rows(page).nth(place).getByRole("link").click();
    await expectOpen(place);
  }
  await page.keyboard.press("ArrowDown");
  await expectOpen(29);

  await arrive(1);
  const showNew = page.getByRole("button", { name: "Show 1 new" });
  await showNew.waitFor();
  expect(await page.evaluate("scrollY")).toBeGreaterThan(500);
  const { x, y, width } = (await showNew.boundingBox())!;
  expect(y).toBeGreaterThan(0);
  expect(x + width).toBeLessThan((await panel.boundingBox())!.x);

  await page.setViewportSize({ width: 390, height: 800 });
  expect(await page.getByRole("row").count()).toBe(0);
  await press(page, "Next row");
  await expectOpen(30);
  await page.keyboard.press("Escape");
  await panel.waitFor({ state: "detached" });
  expect(await page.locator(":focus").getAttribute("data-row")).toBe(keys[30]);
});

test("before the scripts run, a row is a link to its job", async () => {
  const [key] = await listed("");
  const page = await openPage(landfall, { javaScriptEnabled: false });
  await page.mainFrame().goto("/jobs");
  const { x, y, width } = (await rows(page).first().boundingBox())!;
  await page.mouse.click(x + width / 2, y + 10);
  await page.waitForURL(`/jobs/${key}`, { waitUntil: "commit" });
});

test("the list fits in its fullest state, and no redelivery moves a row", async () => {
  const long = "W".repeat(200);
  const keys = Array.from({ length: MAX_FILTER_VALUES }, (_, place) => `${place}${long}`);
  const states = {
    requested: "requested",
    arrived: "arrived",
    polled: "polled",
    rejected: "webhook rejected",
    nothing_came: "nothing came",
    failed: "not redelivered",
  };
  const [plain] = (await landfall.api("GET", "/jobs?source=sume&outcome=completed&limit=1")).body.data;
  const full = Object.keys(states).map((state) => ({
    ...plain,
    ...{ jobId: `${state}-${long}`, model: long, rawEvent: long, prompt: long, durationSeconds: 3599 },
    ...{ degraded: true, overflow: true, conflicting: true, test: true, watch: "given_up", via: "poll" },
    ...{ costUsd: null, estimatedUsd: 12_345.67, duplicates: 1234, retries: 123 },
    createdAt: new Date(Date.now() - 9 * 86_400_000).toISOString(),
    forwarding: { state: "retrying", attempts: 88 },
    metadata: Object.fromEntries(keys.map((key) => [key, long])),
  }));
  const page = await openPage(landfall, { viewport: { width: 1280, height: 800 } });
  await page.route(/\/api\/v1\/jobs\?source=sume$/, (route) =>
    route.fulfill({ json: { data: [...full, plain], nextCursor: null } }),
  );
  await page.route(/-W+$/, (route) => route.fulfill({ json: plain }));
  await page.route(/\/api-status$/, (route) => route.fulfill({ json: { access: "ready" } }));
  await page.route(/-W+\/redeliver/, (route) => {
    const made = {
      id: 1,
      method: "redeliver",
      state: route
        .request()
        .url()
        .match(/(\w+)-W/)![1],
    };
    return route.fulfill({ json: route.request().method() === "POST" ? made : { data: [made] } });
  });
  await page.goto(`/jobs?${new URLSearchParams(keys.map((key) => ["metadataColumn", key]))}`);
  await page.getByLabel("Source", { exact: true }).selectOption("sume");
  await eventually(() => rows(page).count()).toBe(full.length + 1);

  const places = () =>
    page
      .locator("[data-row] > td")
      .evaluateAll((cells) => cells.map((cell) => cell.getBoundingClientRect().toJSON()));
  const before = await places();
  for (const [place, words] of Object.values(states).entries()) {
    await rows(page).nth(place).getByRole("button", { name: "Redeliver" }).click();
    await rows(page).nth(place).getByRole("status").getByText(words).waitFor();
  }
  expect(await places()).toEqual(before);

  for (const width of [1280, 1024, 390]) {
    await page.setViewportSize({ width, height: 800 });
    // On a phone a row grows with its names, but still not with a redelivery.
    const isPhone = width === 390;
    const heights = await rows(page).evaluateAll((all) => all.map((row) => row.clientHeight));
    if (isPhone) heights.pop();
    expect(Math.max(...heights) - Math.min(...heights), `heights at ${width}`).toBeLessThanOrEqual(1);
    const names = isPhone ? ", td:is(.job, .outcome) > small, td.meta > *" : "";
    const cut = await page.getByRole("table").evaluate((table, names) => {
      const frame = table.parentElement!.getBoundingClientRect();
      const parts = table.querySelectorAll(
        `td:is(.cost, .time, .forward, .action) > *, .job > p > span${names}`,
      );
      return [...parts].flatMap((part) => {
        const { right, width } = part.getBoundingClientRect();
        const limit = Math.min(frame.right, part.closest("td")!.getBoundingClientRect().right);
        return width > 0 && (right > limit + 1 || part.scrollWidth > width + 1) ? part.textContent : [];
      });
    }, names);
    expect(cut, `cut off at ${width}`).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
    expect((await rows(page).first().getByRole("link").boundingBox())!.width).toBeGreaterThan(80);
  }
  await rows(page).first().getByRole("checkbox").check();
  await page.getByText("1 job selected").waitFor();
});

test("ticks go when the filter changes, and do not come back", async () => {
  const page = await openPage(landfall);
  await page.goto("/jobs");
  await page.getByLabel("Select every job on this page").check();
  await page.getByText("50 jobs selected").waitFor();
  await page.getByLabel("Outcome", { exact: true }).selectOption("failed");
  await page.getByText("jobs selected").waitFor({ state: "detached" });
  await eventually(() => param(page, "outcome")).toBe("failed");
  await page.goBack();
  await eventually(() => rowKeys(page)).toEqual(await listed(""));
  expect(await page.locator("input:checked").count()).toBe(0);
});

test("a held job that leaves the filter keeps its place and shows its new state", async () => {
  const jobs = [1, 2, 3].map((number) => sume.createJob({ id: `held-${number}`, ending: "completed" }));
  for (const { id } of jobs) await landfall.api("POST", "/jobs", { source: "sume", jobId: id });
  const page = await openPage(landfall);
  await page.goto("/jobs?outcome=pending&q=held-");
  await rows(page).nth(1).hover();
  const keys = await rowKeys(page);
  await sume.finish(jobs[1]);
  await rows(page).nth(1).getByText("completed", { exact: true }).waitFor();
  expect(await rowKeys(page)).toEqual(keys);
  await page.mouse.move(0, 0);
  await eventually(() => rowKeys(page)).toEqual([keys[0], keys[2]]);
});

test("a slow reply shows as loading, never as the last filter's figures", async () => {
  const page = await openPage(landfall);
  async function expectLoadingAfter(label: string, choice: string) {
    const legend = page.getByRole("link", { name: /^[\d,]+ failed$/ });
    await legend.waitFor();
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    await page.route(/\/api\/v1\/(overview|jobs|jobs\/histogram)\?/, async (route) => {
      await released;
      await route.continue();
    });
    await page.getByLabel(label, { exact: true }).selectOption(choice);
    await page.getByRole("status").getByText("Loading").waitFor();
    const figures = legend.or(rows(page)).or(page.getByText("Success rate"));
    expect(await figures.count()).toBe(0);
    release();
    await legend.waitFor();
    await page.unrouteAll({ behavior: "ignoreErrors" });
  }
  await page.goto("/?range=7d");
  await expectLoadingAfter("Time range", "30d");
  await page.goto("/jobs");
  await expectLoadingAfter("Source", "sume");
});

test("the legend is exact, and each number leads to its own rows", async () => {
  const count = async (search: string) => (await landfall.api("GET", `/jobs/count?${search}`)).body.count;
  const page = await openPage(landfall);
  await page.goto("/jobs?q=unreadable");
  await page.getByRole("link", { name: `${await count("q=unreadable")} failed`, exact: true }).waitFor();

  await landfall.api("POST", "/sources/sume/test");
  await page.goto("/jobs?outcome=completed&range=24h&source=sume");
  const legend = page.getByRole("link", { name: /^\d+ (completed|failed|canceled|pending)$/ });
  const counted = Number.parseInt(await legend.innerText(), 10);
  await legend.click();
  await eventually(() => param(page, "test")).toBe("false");
  const from = new Date(Math.floor(Date.now() / 900_000) * 900_000 - 86_400_000).toISOString();
  expect(await count(`outcome=completed&source=sume&test=false&from=${from}`)).toBe(counted);
});

test("repeated filters reach the list, the chips and a bulk action", async () => {
  const search = `model=${SEEDED.rareModel}&model=${SEEDED.retiredModel}`;
  const page = await openPage(landfall);
  await page.goto(`/jobs?${search}&metadataKey=plan&metadataValue=team&metadataKey=orderId&metadataValue=x`);
  await page.getByText("Nothing matches").waitFor();
  await press(page, "Remove filter: orderId = x");
  const left = `${search}&metadataKey=plan&metadataValue=team`;
  await eventually(() => rowKeys(page)).toEqual(await listed(left));
  expect(await rows(page).count()).toBeGreaterThan(0);

  await chooseAction(page, "Redeliver all");
  const sent = page.waitForRequest(/\/jobs\/bulk$/);
  await page.getByRole("button", { name: /^Redeliver \d+ jobs/ }).click();
  expect((await sent).postDataJSON().filter.model).toEqual([SEEDED.rareModel, SEEDED.retiredModel]);
  expect((await (await sent).response())!.ok()).toBe(true);
});

test.each([
  "/jobs?q=a&q=b",
  "/jobs?error=a&error=b",
  "/jobs?test=true&test=false",
  "/jobs?from=2027-01-01&from=2027-01-02",
  "/jobs?limit=1&limit=2",
  "/jobs?metadataKey=a&metadataKey=b&metadataValue=1",
  "/deliveries?jobId=a&jobId=b",
  "/audit?actor=a&actor=b",
  "/alerts?state=open&state=cleared",
])("%s is refused by name, not misread", async (path) => {
  const { status, body } = await landfall.api("GET", path);
  expect([status, body.error.message]).toEqual([400, expect.stringContaining(path.split(/[?=]/)[1])]);
});

test.each(["/jobs?", "/rejected?source=sume&"])(
  "%s shows a time with no zone as the API reads it",
  async (path) => {
    const page = await openPage(landfall, { timezoneId: "Asia/Tokyo", locale: "en-GB" });
    await page.goto(`${path}from=2027-01-02T10:00`);
    await page.getByText("From Jan 2, 2027, 19:00").filter({ visible: true }).waitFor();
  },
);

test("the page's CSV has a byte order mark, and the API's has none", async () => {
  await landfall.api("POST", "/jobs", { source: "sume", jobId: "named", metadata: { name: "Zoë" } });
  const page = await openPage(landfall);
  await page.goto("/jobs?q=zoë&metadataColumn=");
  const [download] = await Promise.all([page.waitForEvent("download"), chooseAction(page, "Export CSV")]);
  const saved = Buffer.concat(await (await download.createReadStream()).toArray()).toString();
  const plain = (await (await page.request.get("/api/v1/jobs/export?q=zoë")).body()).toString();
  expect(plain).toMatch(/^source,.*Zoë/s);
  expect(saved).toBe(`\uFEFF${plain}`);
});

test("a recovered delivery keeps its place under the pointer, and says that it was recovered", async () => {
  await landfall.api("POST", "/sources", { slug: "late", provider: "sume", secrets: [sume.newSecret()] });
  sume.webhookUrl = `${landfall.url}/api/webhooks/late`;
  await arrive(2);
  const page = await openPage(landfall);
  await page.goto("/rejected?source=late&range=1h");
  await rows(page).nth(1).hover();
  const keys = await rowKeys(page);
  await landfall.api("POST", "/sources/late/secrets", { secret: sume.secret });
  expect((await landfall.api("POST", `/deliveries/${keys[1]}/recover`)).body.verdict).toBe("accepted");
  const recovered = rows(page).nth(1);
  await recovered.getByText(/recovered/i).waitFor();
  expect(await rowKeys(page)).toEqual(keys);
});

test("a resent forward keeps its place among the dead, and shows that it was delivered", async () => {
  const app = await SimulatedApp.start();
  onTestFinished(() => app.close());
  const { body: destination } = await landfall.api("POST", "/destinations", { name: "App", url: app.url });
  await arrive(2);
  const delivered = `/destinations/${destination.id}/forwards?state=delivered`;
  await eventually(async () => (await landfall.api("GET", delivered)).body.data.length).toBe(2);
  await query(landfall.databaseUrl, "UPDATE forwards SET state = 'dead'");

  const page = await openPage(landfall);
  await page.goto(`/destinations/${destination.id}?state=dead`);
  const forwards = page.getByRole("list", { name: "Forwards" }).getByRole("listitem");
  await forwards.first().getByRole("button", { name: "Resend" }).click();
  await forwards.first().getByText("delivered").waitFor();
  expect(await forwards.allInnerTexts()).toEqual([
    expect.stringContaining("delivered"),
    expect.stringContaining("dead"),
  ]);
});
