import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { Agent, get, type IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import type { Actor } from "@/lib/auth/actor";
import { issuePass } from "@/lib/auth/passes";
import { type FirstView, PREFERENCE_COOKIES, type Reader, waitingReaders } from "@/lib/common/first-view";
import { settings } from "@/lib/common/settings";
import { timeZoneInput } from "@/lib/jobs/filter-schema";

/** What takes longer is left to the browser, so that a slow search never holds up the whole page. */
const PATIENCE_MS = 500;
/** A request for only a part of a page never collects its reader. */
const TICKET_LIFE_MS = 30_000;

/** Node's default agent can be told to use a proxy, which must never see a pass. */
const agent = new Agent({ keepAlive: true, timeout: 4_000 });

function beginReading(actor: Actor) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  return { agent, signal, headers: issuePass(actor, signal) };
}

/** Asks this instance's own API as the member, so a page can show nothing that the API would refuse. */
function readerFor(actor: Actor): Reader {
  let options: ReturnType<typeof beginReading> | undefined;
  async function read(url: string) {
    options ??= beginReading(actor);
    const request = get(settings().localUrl + url, options);
    const [response] = (await once(request, "response")) as [IncomingMessage];
    request.on("error", () => {});
    const reply = await json(response);
    return response.statusCode === 200 ? reply : undefined;
  }
  // The browser asks again, and shows the failure.
  return (url) => read(url).catch(() => undefined);
}

export function prepareFirstView(actor: Actor, read: (name: string) => string | undefined): FirstView {
  const named = read(PREFERENCE_COOKIES.timeZone);
  const timeZone = named ? timeZoneInput.safeParse(named).data : undefined;
  const preferences = { timeZone, columns: read(PREFERENCE_COOKIES.columns) };
  // Until the browser has named its zone, every time and every day's total would be wrong.
  if (!timeZone) return { ticket: null, now: Date.now(), preferences };
  const ticket = randomUUID();
  waitingReaders().set(ticket, readerFor(actor));
  setTimeout(() => waitingReaders().delete(ticket), TICKET_LIFE_MS).unref();
  return { ticket, now: Date.now(), preferences };
}
