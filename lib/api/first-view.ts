import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { type FirstView, PREFERENCE_COOKIES, type Reader, waitingReaders } from "@/lib/common/first-view";
import { settings } from "@/lib/common/settings";
import { timeZoneInput } from "@/lib/jobs/filter-schema";

/** What takes longer is left to the browser, so that a slow search never holds up the whole page. */
const PATIENCE_MS = 500;
/** A request for only a part of a page never collects its reader. */
const TICKET_LIFE_MS = 30_000;

/** Asks this instance's own API with the member's cookie, so a page can show nothing that the API would refuse. */
function readerFor(cookie: string): Reader {
  let signal: AbortSignal | undefined;
  async function read(url: string) {
    signal ??= AbortSignal.timeout(PATIENCE_MS);
    const request = get(settings().localUrl + url, { headers: { cookie }, signal });
    const [response] = (await once(request, "response")) as [IncomingMessage];
    request.on("error", () => {});
    const reply = await json(response);
    return response.statusCode === 200 ? reply : undefined;
  }
  // The browser asks again, and shows the failure.
  return (url) => read(url).catch(() => undefined);
}

export function prepareFirstView(cookie: string, read: (name: string) => string | undefined): FirstView {
  const named = read(PREFERENCE_COOKIES.timeZone);
  const timeZone = named ? timeZoneInput.safeParse(named).data : undefined;
  const preferences = { timeZone, columns: read(PREFERENCE_COOKIES.columns) };
  // Until the browser has named its zone, every time and every day's total would be wrong.
  if (!timeZone) return { ticket: null, now: Date.now(), preferences };
  const ticket = randomUUID();
  waitingReaders().set(ticket, readerFor(cookie));
  setTimeout(() => waitingReaders().delete(ticket), TICKET_LIFE_MS).unref();
  return { ticket, now: Date.now(), preferences };
}
