import axe from "axe-core";
import {
  type Browser,
  type BrowserContext,
  type BrowserContextOptions,
  type Cookie,
  chromium,
  type Page,
} from "playwright-core";
import { afterAll, afterEach, expect } from "vitest";
import { PREFERENCE_COOKIES } from "@/lib/common/first-view";
import type { Landfall } from "./landfall";
import { pathOf } from "./programs";

export const launchBrowser = () => chromium.launch({ executablePath: pathOf("chromium") });

const sessions = new WeakMap<Landfall, Cookie[]>();

/** Hashing a password takes longer than many a test, so a session is used again for as long as it works. */
async function signInAsAdmin(context: BrowserContext, landfall: Landfall) {
  await context.addCookies(sessions.get(landfall) ?? []);
  if ((await context.request.get("/api/v1/me")).ok()) return;
  await context.request.post("/api/auth/sign-in/email", { data: landfall.admin, failOnStatusCode: true });
  sessions.set(landfall, await context.cookies());
}

/** Rows are drawn before the scripts have run, and a test would press them sooner than a person can. */
function waitingForScripts(page: Page): Page {
  for (const name of ["goto", "reload", "goBack"] as const) {
    const navigate = page[name].bind(page);
    page[name] = async (...args) => {
      const response = await navigate(...args);
      await page.waitForFunction(() => !document.querySelector("[data-starting]"));
      return response;
    };
  }
  return page;
}

interface PageOptions extends BrowserContextOptions {
  signedIn?: boolean;
  /** Console errors that the test provokes, such as /status of 409/ for a refused request. */
  allowErrors?: RegExp;
}

/**
 * Call at the top of a test file. It returns a function that opens a page, signed in as the admin, on which
 * `goto("/jobs")` works. Pages are closed after each test, and a console error fails the test.
 */
export function useBrowser() {
  let browser: Promise<Browser> | undefined;
  const errors: string[] = [];

  afterEach(async () => {
    const seen = errors.splice(0);
    for (const context of (await browser)?.contexts() ?? []) await context.close();
    errors.length = 0;
    expect(seen, "console errors").toEqual([]);
  });
  afterAll(async () => (await browser)?.close());

  return async function openPage(landfall: Landfall, options: PageOptions = {}): Promise<Page> {
    const { signedIn = true, allowErrors, ...contextOptions } = options;
    browser ??= launchBrowser();
    const context = await (await browser).newContext({
      baseURL: landfall.url,
      viewport: { width: 1360, height: 900 },
      permissions: ["clipboard-read", "clipboard-write"],
      ...contextOptions,
    });
    context.setDefaultTimeout(20_000);
    if (signedIn) await signInAsAdmin(context, landfall);

    const report = (text: string) => allowErrors?.test(text) || errors.push(text);
    context.on(
      "console",
      (message) => message.type() === "error" && report(`${message.text()} (${message.location().url})`),
    );
    context.on("weberror", (error) => report(String(error.error())));
    const page = await context.newPage();
    // A browser names its zone on the sign-in page. With it, the server draws each page with its data.
    const value = contextOptions.timezoneId ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
    if (signedIn) await context.addCookies([{ name: PREFERENCE_COOKIES.timeZone, value, url: landfall.url }]);
    return waitingForScripts(page);
  };
}

/** Fails on any serious or critical violation that axe finds on the page as it stands. */
export async function expectAccessible(page: Page) {
  // After a navigation, Next sends the title later than the content.
  await expect.poll(() => page.title(), { timeout: 20_000 }).not.toBe("");
  await page.evaluate(axe.source);
  const { violations }: axe.AxeResults = await page.evaluate(
    "axe.run({ resultTypes: ['violations'], preload: false })",
  );
  const serious = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map((node) => `${id}: ${node.html}\n${node.failureSummary}`),
    );
  expect(serious, "accessibility violations").toEqual([]);
}
