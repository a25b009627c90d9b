import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import type { Page } from "playwright-core";

/**
 * Runs in the page. Resolves with the time at which the first frame with `selector` in it has been painted.
 * It is text, since the TypeScript loader would add helpers to a function that the page does not have.
 */
const PAINTED = `(selector, text = "") => new Promise((resolve) => {
  const look = () => {
    if (![...document.querySelectorAll(selector)].some((found) => found.textContent.includes(text)))
      return requestAnimationFrame(look);
    scheduler.postTask(() => resolve(performance.now()), { priority: "user-blocking" });
  };
  requestAnimationFrame(look);
})`;

/** Long enough for a page's scripts and its later reads to be done. */
export const settle = (page: Page) => page.waitForTimeout(700);

/** After this, `timeNavigation` measures up to the paint of `selector`. */
export const watchFor = (page: Page, selector: string) =>
  page.addInitScript(`window.painted = (${PAINTED})(${JSON.stringify(selector)})`);

export async function timeNavigation(page: Page, url: string): Promise<number> {
  await page.goto(url, { waitUntil: "commit" });
  const ms: number = await page.evaluate("window.painted");
  await settle(page);
  return ms;
}

/** From the click, key or change that `act` makes to the paint of `selector` with `text` in it. */
export async function timeAction(page: Page, act: () => Promise<unknown>, selector: string, text = "") {
  await page.evaluate(`{
    let actedAt;
    for (const type of ["click", "keydown", "change"])
      addEventListener(type, (event) => (actedAt ??= event.timeStamp), { once: true, capture: true });
    window.took = (${PAINTED})(${JSON.stringify(selector)}, ${JSON.stringify(text)}).then((at) => at - actedAt);
    null;
  }`);
  await act();
  const ms: number = await page.evaluate("window.took");
  if (!(ms > 0)) throw new Error(`${selector} was there before the action.`);
  await settle(page);
  return ms;
}

/** Serves the page as it stands, from memory and without scripts. Its styles and fonts are cached as Landfall's are. */
export async function serveStaticCopy(page: Page) {
  const { origin } = new URL(page.url());
  const html = gzipSync(
    (await page.content()).replace(/<script\b.*?<\/script>|<link\b[^>]*as="script"[^>]*>/gs, ""),
  );
  const server = createServer(async ({ url }, response) => {
    // Landfall sends this header, which makes a new tab start another process for the page.
    if (url === "/isolated") response.setHeader("cross-origin-opener-policy", "same-origin");
    if (url === "/" || url === "/isolated")
      return response
        .writeHead(200, { "content-type": "text/html; charset=utf-8", "content-encoding": "gzip" })
        .end(html);
    const asset = await fetch(origin + url);
    const headers = {
      "content-type": asset.headers.get("content-type") ?? "",
      "cache-control": "max-age=3600",
    };
    response.writeHead(asset.status, headers).end(Buffer.from(await asset.arrayBuffer()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  return { url, isolatedUrl: `${url}isolated`, close: () => server.close() };
}
