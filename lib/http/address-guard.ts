import ipaddr from "ipaddr.js";

/** IPv6 ranges that carry an IPv4 address, and the byte at which it starts. */
const CARRIERS = [
  { range: ipaddr.IPv6.parseCIDR("::ffff:0:0/96"), at: 12 },
  { range: ipaddr.IPv6.parseCIDR("::ffff:0:0:0/96"), at: 12 },
  { range: ipaddr.IPv6.parseCIDR("::/96"), at: 12 },
  { range: ipaddr.IPv6.parseCIDR("64:ff9b::/96"), at: 12 },
  { range: ipaddr.IPv6.parseCIDR("2002::/16"), at: 2 },
];
const PRIVATE_RANGES = [
  "private",
  "loopback",
  "uniqueLocal",
  "carrierGradeNat",
  "unspecified",
  "deprecatedSiteLocal",
  "multicast",
  "broadcast",
];

export const LINK_LOCAL_REFUSAL =
  "link-local addresses are refused, since cloud metadata services live there";

export const unbracketed = (host: string) => host.replace(/^\[|\]$/g, "");

/** `host` is an address or a URL's hostname, where the URL parser has undone odd spellings. */
export function kindOf(host: string): "name" | "link-local" | "private" | "public" {
  if (!ipaddr.isValid(unbracketed(host))) return "name";
  const address = ipaddr.parse(unbracketed(host));
  const carrier = CARRIERS.find(({ range }) => address instanceof ipaddr.IPv6 && address.match(range));
  const carried = carrier && ipaddr.fromByteArray(address.toByteArray().slice(carrier.at, carrier.at + 4));
  const range = (carried ?? address).range();
  if (range === "linkLocal") return "link-local";
  return PRIVATE_RANGES.includes(range) ? "private" : "public";
}

/** Which addresses a call may go to. None may go to a link-local one. */
export type Reach = "public" | "private too";

export class RefusedAddress extends Error {}
export class PrivateAddress extends RefusedAddress {}

/** The guard. It leaves a name its other addresses, since a machine on a LAN often has a link-local one too. */
export function allowedAddresses<Found extends { address: string }>(
  found: Found[],
  reach: Reach = "private too",
): Found[] {
  const allowed = found.filter(({ address }) => kindOf(address) !== "link-local");
  if (allowed.length === 0) throw new RefusedAddress(`Not sent: ${LINK_LOCAL_REFUSAL}`);
  if (reach === "private too") return allowed;
  const publicOnes = allowed.filter(({ address }) => kindOf(address) === "public");
  if (publicOnes.length === 0) throw new PrivateAddress("Not sent: the address is private");
  return publicOnes;
}
