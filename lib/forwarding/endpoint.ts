import { unescape as percentDecode } from "node:querystring";
import { AppError } from "@/lib/common/errors";
import { kindOf, LINK_LOCAL_REFUSAL } from "@/lib/http/address-guard";

export const MASK = "***";

/** A URL that Landfall posts to, taken apart once. */
export interface Endpoint {
  url: URL;
  headers: Record<string, string>;
  /** The parts of the URL that are never shown, not even in a reply that repeats them. */
  hidden: string[];
}

/** Checks a URL as it is entered. No message quotes it, since it may hold a password. */
export function checkUrl(text: string): URL {
  const refuse = (cause: string) => new AppError("invalid_request", `url: ${cause}`);
  if (!/^https?:\/\//i.test(text)) throw refuse("must start with http:// or https://");
  if (/\s/.test(text)) throw refuse("must not contain spaces or line breaks");
  if (!URL.canParse(text)) throw refuse("is not a valid URL");
  const url = new URL(text);
  if (kindOf(url.hostname) === "link-local") throw refuse(LINK_LOCAL_REFUSAL);
  if (url.username === MASK || url.search === `?${MASK}`) {
    throw refuse(`has ${MASK} in place of a hidden part; enter the whole URL`);
  }
  return url;
}

export function shownUrl(url: URL): string {
  const credentials = url.username || url.password ? `${MASK}@` : "";
  return `${url.protocol}//${credentials}${url.host}${url.pathname}${url.search ? `?${MASK}` : ""}`;
}

export function endpointOf(text: string): Endpoint {
  const url = new URL(text);
  const credentials = [url.username, url.password].map((part) => percentDecode(part));
  const basic = credentials.some(Boolean) ? Buffer.from(credentials.join(":")).toString("base64") : "";
  return {
    url,
    headers: basic ? { authorization: `Basic ${basic}` } : {},
    hidden: [basic, url.search.slice(1), ...credentials, ...url.searchParams.values()],
  };
}
