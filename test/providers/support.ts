import { afterAll, beforeAll } from "vitest";
import { readBody } from "@/lib/providers/read-body";
import { PROVIDER_NAMES, type ProviderName, providers } from "@/lib/providers/registry";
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

export function configOf(simulator: Simulator) {
  return { apiUrl: null, apiKey: null, ...simulator.sourceInput() };
}

export function read(name: ProviderName, json: unknown, settings = {}, headers = {}): any {
  const body = Buffer.from(typeof json === "string" ? json : JSON.stringify(json));
  const reading = readBody(providers[name], body, headers, { secrets: [], apiUrl: null, settings });
  return reading.ok ? reading.event : reading;
}
