import { lookup } from "node:dns/promises";
import type { LookupFunction } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { Agent, type Dispatcher, ProxyAgent } from "undici";
import { proxySettings } from "@/lib/common/settings";
import { allowedAddresses, kindOf, type Reach } from "./address-guard";
import { proxyFor } from "./proxy";

/** Choosing can take a lookup, which is too slow to repeat for each forward. */
const CHOICE_LIFE_MS = 60_000;

/** The addresses that are checked are the ones connected to, so a name cannot change in between. */
function guardedAgent(reach: Reach): Agent {
  const guardedLookup: LookupFunction = (name, options, callback) => {
    lookup(name, { ...options, all: true })
      .then((found) => allowedAddresses(found, reach))
      .then(
        (allowed) => callback(null, allowed),
        (error) => callback(error, []),
      );
  };
  return new Agent({ autoSelectFamily: true, connect: { lookup: guardedLookup } });
}

const direct = { public: guardedAgent("public"), "private too": guardedAgent("private too") };
const proxyAgents = new Map<string, ProxyAgent>();
const choices = new Map<string, Promise<Dispatcher>>();

async function choose(url: URL, reach: Reach): Promise<Dispatcher> {
  // An address is connected to without a lookup.
  if (kindOf(url.hostname) !== "name") allowedAddresses([{ address: url.hostname }], reach);
  const proxy = await proxyFor(url, proxySettings(), (name) => lookup(name, { all: true }));
  if (!proxy) return direct[reach];
  const auth =
    proxy.username && Buffer.from(percentDecode(`${proxy.username}:${proxy.password}`)).toString("base64");
  // Proxies commonly allow tunnels to port 443 only, so plain http is not tunnelled.
  const agent =
    proxyAgents.get(proxy.href) ?? new ProxyAgent({ uri: proxy.origin, auth, proxyTunnel: false });
  proxyAgents.set(proxy.href, agent);
  return agent;
}

/** The way to an origin: through a proxy, or directly past the address guard. */
export function dispatcherFor(origin: string, reach: Reach = "private too"): Promise<Dispatcher> {
  const key = `${reach} ${origin}`;
  const known = choices.get(key);
  if (known) return known;
  const choice = choose(new URL(origin), reach);
  choices.set(key, choice);
  setTimeout(() => choices.delete(key), CHOICE_LIFE_MS).unref();
  return choice;
}
