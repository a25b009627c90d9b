import { afterAll, beforeAll, expect } from "vitest";
import { readBody } from "@/lib/providers/read-body";
import { PROVIDER_NAMES, type ProviderName, providers } from "@/lib/providers/registry";
import { type Loopback, listenOnLoopback } from "@/lib/simulators/loopback";
import { Simulator } from "@/lib/simulators/simulator";

/** A simulator for each provider, running for the length of the test file. */
export function useSimulators() {
  const simulators = {} as Record<ProviderName, Simulator>;
  beforeAll(async () => {
    for (const name of PROVIDER_NAMES) simulators[name] = await Simulator.start(name);
  });
  afterAll(() => Promise.all(Object.values(simulators).map((simulator) => simulator.close())));
  return simulators;
}

export type Canned = [status: number, body: unknown, headers?: Record<string, string>];

/** Returns a function that polls against these replies, in order, and checks that each was asked for. */
export function useCannedReplies() {
  let server: Loopback;
  let replies: Canned[] = [];
  beforeAll(async () => {
    server = await listenOnLoopback((_request, response) => {
      const [status, body, headers] = replies.shift() ?? [418, "One call too many"];
      response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
    });
  });
  afterAll(() => server.close());

  async function poll(name: ProviderName, kind: string | null, ...canned: Canned[]): Promise<any> {
    replies = canned;
    const connection = { apiUrl: server.url, apiKey: "test-key", settings: {} };
    const job = { jobId: "j1", kind, model: "acme/clip" };
    const result = await providers[name].api!.poll(connection, job).catch((error) => error);
    expect(replies).toEqual([]);
    return result;
  }
  return Object.assign(poll, { url: () => server.url });
}

export function configOf(simulator: Simulator) {
  return { apiUrl: null, apiKey: null, ...simulator.sourceInput() };
}

export function read(name: ProviderName, json: unknown, settings = {}, headers = {}): any {
  const body = Buffer.from(typeof json === "string" ? json : JSON.stringify(json));
  const reading = readBody(providers[name], body, headers, { secrets: [], apiUrl: null, settings });
  return reading.ok ? reading.event : reading;
}
