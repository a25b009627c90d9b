import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { PASS_HEADER } from "@/lib/auth/passes";
import { type FirstView, PREFERENCE_COOKIES, type Reader, waitingReaders } from "@/lib/common/first-view";
import { timeZoneInput } from "@/lib/jobs/filter-schema";
import type { FindRoute } from "./route-modules";

/** What takes longer is left to the browser, so that a slow search never holds up the whole page. */
const PATIENCE_MS = 500;
/** A request for only a part of a page never collects its reader. */
const TICKET_LIFE_MS = 30_000;

/** Calls the API's own routes as the member, so a page can show nothing that the API would refuse. */
export function readerFor(findRoute: FindRoute, sent: Headers): Reader {
  const headers = { [PASS_HEADER]: sent.get(PASS_HEADER) ?? "" };
  async function read(path: string) {
    const url = new URL(path, "http://localhost");
    const found = findRoute(url.pathname);
    const route = (await found?.load())?.GET;
    const response = await route?.(new Request(url, { headers }), { params: Promise.resolve(found?.params) });
    return response?.status === 200 ? response.json() : undefined;
  }
  let tooLate: Promise<undefined> | undefined;
  return (path) => {
    tooLate ??= sleep(PATIENCE_MS, undefined, { ref: false });
    // The browser asks again, and shows the failure.
    return Promise.race([tooLate, read(path).catch(() => undefined)]);
  };
}

export function prepareFirstView(reader: Reader, cookie: (name: string) => string | undefined): FirstView {
  const named = cookie(PREFERENCE_COOKIES.timeZone);
  const timeZone = named ? timeZoneInput.safeParse(named).data : undefined;
  const preferences = { timeZone, columns: cookie(PREFERENCE_COOKIES.columns) };
  // Until the browser has named its zone, every time and every day's total would be wrong.
  if (!timeZone) return { ticket: null, now: Date.now(), preferences };
  const ticket = randomUUID();
  waitingReaders().set(ticket, reader);
  setTimeout(() => waitingReaders().delete(ticket), TICKET_LIFE_MS).unref();
  return { ticket, now: Date.now(), preferences };
}
