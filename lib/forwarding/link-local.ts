import type { LookupAddress } from "node:dns";
import ipaddr from "ipaddr.js";

/** IPv6 ranges that carry an IPv4 address, and the byte at which it starts. */
const CARRIERS = [
  { range: ipaddr.IPv6.parseCIDR("::ffff:0:0/96"), at: 12 },
  { range: ipaddr.IPv6.parseCIDR("::ffff:0:0:0/96"), at: 12 },
  { range: ipaddr.IPv6.parseCIDR("::/96"), at: 12 },
  { range: ipaddr.IPv6.parseCIDR("64:ff9b::/96"), at: 12 },
  { range: ipaddr.IPv6.parseCIDR("2002::/16"), at: 2 },
];

export const LINK_LOCAL_REFUSAL =
  "link-local addresses are refused, since cloud metadata services live there";

/** `host` is an address or a URL's hostname, where the URL parser has undone odd spellings. */
export function isLinkLocal(host: string): boolean {
  const text = host.replace(/^\[|\]$/g, "");
  if (!ipaddr.isValid(text)) return false;
  const address = ipaddr.parse(text);
  if (address.range() === "linkLocal") return true;
  const carrier = CARRIERS.find(({ range }) => address instanceof ipaddr.IPv6 && address.match(range));
  if (!carrier) return false;
  return (
    ipaddr.fromByteArray(address.toByteArray().slice(carrier.at, carrier.at + 4)).range() === "linkLocal"
  );
}

/** A machine's name on a LAN often has a link-local address beside its usable ones. */
export function withoutLinkLocal(addresses: LookupAddress[]): LookupAddress[] {
  return addresses.filter(({ address }) => !isLinkLocal(address));
}
