import { lookup } from "node:dns/promises";
import type { LookupFunction } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { Agent, type Dispatcher, ProxyAgent } from "undici";
import { proxySettings } from "@/lib/common/settings";
import { allowedAddresses } from "./address-guard";
import { proxyFor } from "./proxy";

/** Choosing can take a lookup, which is too slow to repeat for each forward. */
const CHOICE_LIFE_MS = 60_000;

/** The addresses that are checked are the ones connected to, so a name cannot change in between. */
const guardedLookup: LookupFunction = (name, options, callback) => {
  lookup(name, { ...options, all: true })
    .then(allowedAddresses)
    .then(
      (allowed) => callback(null, allowed),
      (error) => callback(error, []),
    );
};

const direct = new Agent({ autoSelectFamily: true, connect: { lookup: guardedLookup } });
const proxyAgents = new Map<string, ProxyAgent>();
const choices = new Map<string, Promise<Dispatcher>>();

async function choose(origin: string): Promise<Dispatcher> {
  const proxy = await proxyFor(new URL(origin), proxySettings(), (name) => lookup(name, { all: true }));
  if (!proxy) return direct;
  const auth =
    proxy.username && Buffer.from(percentDecode(`${proxy.username}:${proxy.password}`)).toString("base64");
  // Proxies commonly allow tunnels to port 443 only, so plain http is not tunnelled.
  const agent =
    proxyAgents.get(proxy.href) ?? new ProxyAgent({ uri: proxy.origin, auth, proxyTunnel: false });
  proxyAgents.set(proxy.href, agent);
  return agent;
}

/** The way to an origin: through a proxy, or directly past the address guard. */
export function dispatcherFor(origin: string): Promise<Dispatcher> {
  const known = choices.get(origin);
  if (known) return known;
  const choice = choose(origin);
  choices.set(origin, choice);
  setTimeout(() => choices.delete(origin), CHOICE_LIFE_MS).unref();
  return choice;
}
