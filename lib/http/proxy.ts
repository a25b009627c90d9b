import { setTimeout as sleep } from "node:timers/promises";
import ipaddr from "ipaddr.js";
import type { ProxyVariables } from "@/lib/common/proxy-variables";
import { allowedAddresses, kindOf, unbracketed } from "./address-guard";

/** Where only the proxy can resolve outside names, a lookup may hang instead of failing. */
const LOOKUP_PATIENCE_MS = 2000;

function isExempt(entry: string, url: URL, addresses: string[]): boolean {
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    return addresses.some((text) => ipaddr.subnetMatch(ipaddr.parse(text), { range }) === "range");
  }
  const [, host = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  return (
    host === "*" || `.${unbracketed(url.hostname)}`.endsWith(`.${unbracketed(host).replace(/^\*?\./, "")}`)
  );
}

/** The proxy that carries calls to this URL, or null if they go directly. Throws if its host is a refused address. */
export async function proxyFor(
  url: URL,
  variables: ProxyVariables,
  lookup: (name: string) => Promise<{ address: string }[]>,
): Promise<URL | null> {
  const host = unbracketed(url.hostname);
  const literal = kindOf(host) === "name" ? null : allowedAddresses([{ address: host }]);
  const proxy =
    url.protocol === "https:"
      ? (variables.https_proxy ?? variables.HTTPS_PROXY)
      : (variables.http_proxy ?? variables.HTTP_PROXY);
  if (!proxy || /(^|\.)localhost\.?$/.test(host)) return null;

  const found =
    literal ??
    (await Promise.race([lookup(host).catch(() => []), sleep(LOOKUP_PATIENCE_MS, [], { ref: false })]));
  const addresses = found.map(({ address }) => address);
  // A proxy might pick a name's link-local address, whereas a direct connection passes the guard.
  if (addresses.some((address) => kindOf(address) !== "public")) return null;
  const exemptions = (variables.no_proxy ?? variables.NO_PROXY)?.toLowerCase().match(/[^\s,;]+/g) ?? [];
  return exemptions.some((entry) => isExempt(entry, url, addresses)) ? null : proxy;
}
