import type { Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { searchText } from "@/components/palette/search-text";
import { Simulator } from "@/lib/simulators/simulator";
import { expectAccessible, useBrowser } from "../support/browser";
import { type Landfall, launchLandfall } from "../support/landfall";

const openPage = useBrowser();
let landfall: Landfall;
let sume: Simulator;

const ODD_TEXT = "</script><!-- <img src=x> ünï";
const eventually = <Value>(read: () => Promise<Value> | Value) => expect.poll(read, { timeout: 20_000 });

beforeAll(async () => {
  sume = await Simulator.start("sume");
  landfall = await launchLandfall({ env: { SUME_WEBHOOK_SECRET: sume.secret } });
  sume.webhookUrl = `${landfall.url}/api/webhooks/sume`;
  await sume.finish(sume.createJob());
  for (const [jobId, customer] of [
    ["job_77", "Fernway Travel"],
    ["job_771", ODD_TEXT],
  ]) {
    const { status } = await landfall.api("POST", "/jobs", { source: "sume", jobId, metadata: { customer } });
    expect(status).toBeLessThan(300);
  }
});
afterAll(() => Promise.all([landfall.stop(), sume.close()]));

describe("the first view", () => {
  const htmlOf = async (page: Page, path: string) => (await page.request.get(path)).text();

  test("is in the HTML, with outside text as text and without the member's cookie", async () => {
    const page = await openPage(landfall);
    // The server waits only so long for its reads, and the first ones load their routes.
    await eventually(() => htmlOf(page, "/jobs")).toContain('data-row="sume/job_771"');
    const html = await htmlOf(page, "/jobs");
    expect(html).not.toContain("<img src=x>");
    const [session] = (await page.context().cookies()).filter(
      ({ httpOnly, name }) => httpOnly && /session/.test(name),
    );
    expect(html).not.toContain(session.value.slice(0, 20));
    for (const [id] of html.matchAll(/[\da-f-]{36}/g)) {
      const asPass = await fetch(`${landfall.url}/api/v1/me`, { headers: { "x-landfall-pass": id } });
      expect(asPass.status).toBe(401);
    }

    await page.goto("/jobs");
    await page.locator("[data-row]").getByText(ODD_TEXT).first().waitFor();
    await sume.finish(sume.createJob());
    await eventually(() => page.locator("[data-row]").count()).toBe(4);
  });

  test("is painted before a script is loaded, but a tab in the background does not wait", async () => {
    const page = await openPage(landfall);
    // Stands in for a tab that paints no frames.
    await page.addInitScript(`
      window.frames_ = [];
      requestAnimationFrame = (draw) => frames_.push(draw);
      Object.defineProperty(document, "hidden", { value: location.search === "?hidden" });`);
    await page.mainFrame().goto("/jobs");
    expect(await page.locator("script[src]:not([nomodule]), link[as=script]").count()).toBe(0);
    expect(await page.locator("[data-starting]").count()).toBe(1);
    await page.evaluate("frames_.forEach((draw) => draw())");
    await eventually(() => page.locator("[data-starting]").count()).toBe(0);

    await page.mainFrame().goto("/jobs?hidden");
    await eventually(() => page.locator("[data-starting]").count()).toBe(0);
  });

  test.each(["Pacific/Kiritimati", "Mars/Olympus"])(
    "ends in the browser's zone when its cookie says %s",
    async (value) => {
      const page = await openPage(landfall, { timezoneId: "America/Los_Angeles" });
      await page.context().addCookies([{ name: "landfall.time-zone", value, url: landfall.url }]);
      await page.goto("/jobs?from=2020-07-01T15:30:00Z");
      await page.getByText("Jul 1, 2020, 08:30").waitFor();
      await page.locator("[data-row]").first().waitFor();
      expect(await htmlOf(page, "/jobs?from=2020-07-01T15:30:00Z")).toContain("Jul 1, 2020, 08:30");
    },
  );
});

describe("the command palette", () => {
  async function enter(page: Page, text: string) {
    await page.keyboard.press("Control+k");
    await page.keyboard.insertText(text);
    await page.keyboard.press("Enter");
  }

  test("goes to a pasted id, a customer, a page and a search, even when Enter comes before the results", async () => {
    const page = await openPage(landfall);
    await page.goto("/sources");
    await enter(page, ' "JOB_77", ');
    await page.waitForURL("/jobs/sume/job_77");
    for (const n of [0, 1, 2, 3, 4])
      await landfall.api("POST", "/jobs", { source: "sume", jobId: `job_771${n}` });
    await enter(page, "job_771");
    await page.waitForURL("/jobs/sume/job_771");
    await enter(page, "fernway");
    await page.waitForURL("/jobs?metadataKey=customer&metadataValue=Fernway+Travel");
    await eventually(() => page.locator("[data-row]").count()).toBe(1);
    await enter(page, "nobody");
    await page.waitForURL("/jobs?q=nobody");
    await enter(page, "audit");
    await page.waitForURL("/settings/audit");
  });

  test("works by the arrows, says when it cannot search, and gives the focus back", async () => {
    const page = await openPage(landfall, {
      allowErrors: /ERR_FAILED/,
      viewport: { width: 390, height: 800 },
    });
    await page.goto("/sources");
    const button = page.getByRole("button", { name: "Go to…" });
    await button.click();
    await page.keyboard.press("ArrowDown");
    expect(await page.getByRole("option", { selected: true }).innerText()).toBe("Jobs");
    await expectAccessible(page);
    await page.route("**/api/v1/jobs?*", (route) => route.abort());
    await page.keyboard.type("job_7");
    await page.getByRole("dialog").getByText("Landfall did not answer").waitFor();
    await page.keyboard.press("Escape");
    await eventually(() => button.evaluate((element) => element === document.activeElement)).toBe(true);
  });

  test.each([
    ["\u200b`job_1`\r\n", "job_1"],
    ["“job_1”;", "job_1"],
    ['customer:"acme inc" ', 'customer:"acme inc"'],
    [' "", ', ""],
  ])("reads %j as %j", (typed, meant) => expect(searchText(typed)).toBe(meant));
});
