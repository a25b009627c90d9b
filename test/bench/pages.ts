import type { BrowserContext, Page } from "playwright-core";
import { Simulator } from "@/lib/simulators/simulator";
import { launchBrowser } from "../support/browser";
import type { Landfall } from "../support/landfall";
import { query } from "../support/postgres";
import { type Figure, milliseconds, under } from "./figure";
import { launchInUse } from "./ingest";
import { median } from "./load";
import { serveStaticCopy, settle, timeAction, timeNavigation, watchFor } from "./pages-timing";
import { SEEDED, seedHistory } from "./seed";

const WARM_UPS = 2;
const SAMPLES = 9;

/** Each page, and what counts as its first rows. */
const FIRST_ROWS = [
  ["Jobs", "/jobs", "[data-row]"],
  ["Overview", "/", 'ol[aria-label="By model"] li'],
  ["Usage", "/usage?period=30d", "main tbody tr"],
];

async function inNewTab(context: BrowserContext, rows: string, url: string) {
  const page = await context.newPage();
  await watchFor(page, rows);
  await page.waitForTimeout(200);
  return timeNavigation(page, url).finally(() => page.close());
}

/** A tab that is on the site has a warm process, so it adds the least to both sides. */
async function onTheSite(page: Page, url: string) {
  await page.goto(new URL("/icon.svg", url).href);
  return timeNavigation(page, url).finally(() => page.goto("/icon.svg"));
}

async function navigationFigures(context: BrowserContext, url: string, name: string, rows: string) {
  const page = await context.newPage();
  await watchFor(page, rows);
  await timeNavigation(page, url);
  await page.waitForTimeout(2_000);
  const copy = await serveStaticCopy(page);
  await page.goto("/icon.svg");
  const figures: Figure[] = [];
  const ways = [
    ["on the site", (to: string) => onTheSite(page, to), copy.url],
    ["in a new tab", (to: string) => inNewTab(context, rows, to), copy.url],
    ["in a new tab, both isolated", (to: string) => inNewTab(context, rows, to), copy.isolatedUrl],
  ] as const;
  for (const [way, time, copyUrl] of ways) {
    const [live, still] = [[], []] as number[][];
    while (live.length < WARM_UPS + SAMPLES) {
      live.push(await time(url));
      still.push(await time(copyUrl));
    }
    const [liveMs, stillMs] = [live, still].map((samples) => median(samples.slice(WARM_UPS)));
    figures.push({
      work: `${name}, ${way}`,
      result: `${(liveMs / stillMs).toFixed(2)}x (${milliseconds(liveMs)} against ${milliseconds(stillMs)})`,
      goal: "2x or less",
      met: liveMs <= 2 * stillMs,
    });
  }
  await page.close();
  copy.close();
  return figures;
}

/** Up to the whole panel, with its timeline. The pointer does not rest on a row before it clicks. */
async function panelFigures(page: Page): Promise<Figure[]> {
  const rows = page.locator("[data-row]");
  const keys = await rows.evaluateAll((all) => all.map((row) => row.getAttribute("data-row")!));
  const timePanel = (act: () => Promise<unknown>, place: number) =>
    timeAction(page, act, "aside:has(li)", keys[place].split("/")[1]);
  const [opening, stepping] = [[], []] as number[][];
  for (let place = 0; opening.length < SAMPLES; place += 4) {
    const link = rows.nth(place).getByRole("link").first();
    opening.push(await timePanel(() => link.click(), place));
    stepping.push(await timePanel(() => page.keyboard.press("ArrowDown"), place + 1));
    await page.keyboard.press("Escape");
    await settle(page);
  }
  return [
    under("Opening a row", median(opening), 100, "ms"),
    under("Stepping to the next row", median(stepping), 100, "ms"),
  ];
}

async function filterFigure(page: Page, landfall: Landfall): Promise<Figure> {
  const changes = {
    Outcome: ["failed", "completed", "canceled"],
    Model: [SEEDED.rareModel, SEEDED.commonModel, SEEDED.retiredModel],
  };
  const samples: number[] = [];
  for (const [label, values] of Object.entries(changes)) {
    const select = page.getByRole("combobox", { name: label, exact: true });
    for (const value of [...values, ...values]) {
      const { body } = await landfall.api(
        "GET",
        `/jobs?${new URLSearchParams({ [label.toLowerCase()]: value, limit: "1" })}`,
      );
      const firstRow = `[data-row="${body.data[0].source}/${body.data[0].jobId}"]:first-child`;
      if (await page.locator(firstRow).count()) continue;
      samples.push(await timeAction(page, () => select.selectOption(value), firstRow));
    }
    await select.selectOption("");
    await settle(page);
  }
  return under("Changing a filter", median(samples), 100, "ms");
}

export async function pageFigures(landfall: Landfall): Promise<Figure[]> {
  const browser = await launchBrowser();
  const context = await browser.newContext({ baseURL: landfall.url, viewport: { width: 1280, height: 800 } });
  await context.request.post("/api/auth/sign-in/email", { data: landfall.admin, failOnStatusCode: true });
  const figures: Figure[] = [];
  for (const [name, path, rows] of FIRST_ROWS)
    figures.push(...(await navigationFigures(context, landfall.url + path, name, rows)));

  const page = await context.newPage();
  await page.goto("/jobs");
  await page.waitForTimeout(2_000);
  figures.push(...(await panelFigures(page)), await filterFigure(page, landfall));
  await browser.close();
  return figures;
}

export async function benchPages(): Promise<Figure[]> {
  const sume = await Simulator.start("sume");
  const landfall = await launchInUse(sume);
  await seedHistory(landfall, 1_000_000);
  await query(landfall.databaseUrl, "CHECKPOINT");
  return pageFigures(landfall).finally(() => Promise.all([landfall.stop(), sume.close()]));
}
