import { unescape as percentDecode } from "node:querystring";
import { AppError } from "@/lib/common/errors";
import { kindOf, LINK_LOCAL_REFUSAL } from "@/lib/http/address-guard";
import { MASK } from "./words";

/** A URL that Landfall posts to, taken apart once. */
export interface Endpoint {
  url: URL;
  headers: Record<string, string>;
  /** The parts of the URL and the headers that are never shown, not even in a reply that repeats them. */
  hidden: string[];
  /** What to do about a redirect that may be to a sign-in page. */
  signInAdvice?: string;
}

export const invalidUrl = (cause: string) => new AppError("invalid_request", `url: ${cause}`);

/** Checks a URL as it is entered. No message quotes it, since it may hold a password. */
export function checkUrl(text: string): URL {
  if (!/^https?:\/\//i.test(text)) throw invalidUrl("must start with http:// or https://");
  if (/\s/.test(text)) throw invalidUrl("must not contain spaces or line breaks");
  if (!URL.canParse(text)) throw invalidUrl("is not a valid URL");
  const url = new URL(text);
  if (kindOf(url.hostname) === "link-local") throw invalidUrl(LINK_LOCAL_REFUSAL);
  if (url.username === MASK || url.search === `?${MASK}`) {
    throw invalidUrl(`has ${MASK} in place of a hidden part; enter the whole URL`);
  }
  return url;
}

export function shownUrl(url: URL): string {
  const credentials = url.username || url.password ? `${MASK}@` : "";
  return `${url.protocol}//${credentials}${url.host}${url.pathname}${url.search ? `?${MASK}` : ""}`;
}

/** An app may repeat only the token after a scheme, or one cookie's value. */
const partsOf = (value: string) => [
  value,
  value.replace(/^\S+\s+/, ""),
  ...(value.match(/(?<==)[^;]+/g) ?? []),
];

/** As it is, in JSON, in a link and in HTML. */
function spellingsOf(secret: string): string[] {
  const inJson = JSON.stringify(secret).slice(1, -1);
  const inHtml = secret.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
  return [secret, inJson, inJson.replaceAll("/", "\\/"), encodeURIComponent(secret), inHtml];
}

export function endpointOf(text: string, extraHeaders: Record<string, string> = {}): Endpoint {
  const url = new URL(text);
  const credentials = [url.username, url.password].map((part) => percentDecode(part));
  const basic = credentials.some(Boolean) ? Buffer.from(credentials.join(":")).toString("base64") : "";
  const ofUrl = [basic, url.search.slice(1), ...credentials, ...url.searchParams.values()];
  const secrets = [...ofUrl, ...Object.values(extraHeaders).flatMap(partsOf)];
  return {
    url,
    headers: { ...(basic && { authorization: `Basic ${basic}` }), ...extraHeaders },
    // The longest first, since one may hold another.
    hidden: [...new Set(secrets.flatMap(spellingsOf))].sort((one, other) => other.length - one.length),
  };
}
