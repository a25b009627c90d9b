import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { listenOnLoopback } from "@/lib/simulators/loopback";
import type { Simulator } from "@/lib/simulators/simulator";
import type { Landfall } from "../support/landfall";
import { until } from "../support/waiting";
import { type Figure, milliseconds } from "./figure";
import { median } from "./load";
import { newWebhook } from "./traffic";

const SAMPLES = 21;
/** Long enough for the sender to have given up the destination, so that each event has to wake it. */
const PAUSE_MS = 650;

/** An app that does as little as it can, since it shares the processor with what is measured. */
export async function startApp(delayMs = 0) {
  const app = { arrivals: new Map<string, number>(), repeats: 0, sample: "" };
  const server = await listenOnLoopback(async (request, response) => {
    const id = String(request.headers["webhook-id"]);
    if (app.arrivals.has(id)) app.repeats++;
    app.arrivals.set(id, performance.now());
    if (app.sample) request.resume();
    else app.sample = await text(request);
    if (delayMs) await sleep(delayMs);
    response.writeHead(204).end();
  });
  return Object.assign(app, { url: `http://127.0.0.1:${server.port}/`, close: () => server.close() });
}
export type App = Awaited<ReturnType<typeof startApp>>;

export const addDestination = async (landfall: Landfall, { url }: { url: string }, settings = {}) =>
  (await landfall.api("POST", "/destinations", { name: "App", url, ...settings })).body;

/** Adds a destination, and times single webhooks from their acknowledgement to its app. */
export async function latencyFigure(
  when: string,
  limitMs: number,
  landfall: Landfall,
  sume: Simulator,
): Promise<Figure> {
  const app = await startApp();
  await addDestination(landfall, app);
  const samples: number[] = [];
  while (samples.length < SAMPLES) {
    await sleep(PAUSE_MS + Math.random() * 100);
    await sume.send(newWebhook(sume), `${landfall.url}/api/webhooks/sume`);
    const acknowledgedAt = performance.now();
    const arrivedAt = await until(() => [...app.arrivals.values()][samples.length]);
    samples.push(arrivedAt - acknowledgedAt);
  }
  await app.close();
  return {
    work: `From acknowledgement to the app, ${when} (median)`,
    result: `${milliseconds(median(samples))}; ${app.repeats} sent twice`,
    goal: `under ${limitMs} ms; none twice`,
    met: median(samples) < limitMs && app.repeats === 0,
  };
}
