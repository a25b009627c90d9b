import { AppError } from "@/lib/common/errors";
import { OWN_HEADERS } from "@/lib/http/client";
import { MASK, MAX_EXTRA_HEADER_BYTES, MAX_EXTRA_HEADERS } from "./words";

export type ExtraHeaders = Record<string, string>;

const NAME = /^[a-z\d][\w!#$%&'*+.^`|~-]{0,99}$/i;
const VALUE = /^[\t -~]+$/;
const SET_BY_LANDFALL = /^(content-(type|encoding)|webhook-(id|timestamp|signature)|landfall-.*)$/;
const SET_BY_HTTP =
  /^(host|content-length|transfer-encoding|connection|keep-alive|upgrade|te|trailer|expect|proxy-(connection|authorization))$/;
/** A line of a curl command, which is how a proxy's manual often gives its headers. */
const CURL_ARGUMENT = /^(?:-H|--header)\s*(["'])(.*)\1\s*\\?$/;

/** No message quotes a value, or a name that may be a misplaced value. */
const refuse = (cause: string) => new AppError("invalid_request", `headers: ${cause}`);

function entriesOf(entered: string | ExtraHeaders): { place: string; name: string; value: string }[] {
  if (typeof entered !== "string") {
    return Object.entries(entered).map(([name, value], at) => ({ place: `header ${at + 1}`, name, value }));
  }
  return entered.split(/\r\n?|\n/).flatMap((text, at) => {
    const line = text.trim().replace(CURL_ARGUMENT, "$2");
    if (line === "") return [];
    const colon = line.indexOf(":");
    if (colon < 0) throw refuse(`line ${at + 1} has no colon; write each as Name: value, on one line`);
    return { place: `line ${at + 1}`, name: line.slice(0, colon), value: line.slice(colon + 1) };
  });
}

function checkName(name: string, place: string): void {
  if (!NAME.test(name)) {
    throw refuse(`${place} has no valid name; use up to 100 letters, digits and dashes, without quotes`);
  }
  const lower = name.toLowerCase();
  if (SET_BY_LANDFALL.test(lower) || Object.hasOwn(OWN_HEADERS, lower))
    throw refuse(`${name} is set by Landfall, and cannot be replaced`);
  if (SET_BY_HTTP.test(lower)) throw refuse(`${name} belongs to the HTTP connection, and cannot be set`);
}

function checkValue(name: string, value: string): void {
  if (value === "") throw refuse(`${name} has no value`);
  if (value.includes(MASK)) throw refuse(`${name} has ${MASK} in its value; enter the whole value`);
  if (!VALUE.test(value)) throw refuse(`the value of ${name} must be printable ASCII, on one line`);
}

const valueIn = (headers: ExtraHeaders, name: string) =>
  Object.entries(headers).find(([each]) => each.toLowerCase() === name.toLowerCase())?.[1];

interface Stored {
  url: URL;
  headers: ExtraHeaders;
}

function keptValue(name: string, url: URL, stored?: Stored): string {
  const value = stored && valueIn(stored.headers, name);
  if (!stored || !value) throw refuse(`${name} has no saved value for ${MASK} to keep; enter its value`);
  // Otherwise anyone who may edit it could read the values, by sending them to a server of their own.
  if (url.origin !== stored.url.origin) {
    throw refuse(
      `the saved value of ${name} is sent only to ${stored.url.origin}; for another address, enter it again or remove the header`,
    );
  }
  return value;
}

export const maskedHeaders = (names: string[]): ExtraHeaders =>
  Object.fromEntries(names.map((name) => [name, MASK]));

/** Checks the headers that are to go to `url`. A masked value keeps the stored one, and so does entering nothing. */
export function enteredHeaders(
  entered: string | ExtraHeaders | undefined,
  url: URL,
  stored?: Stored,
): ExtraHeaders {
  const entries = entriesOf(entered ?? maskedHeaders(Object.keys(stored?.headers ?? {})));
  if (entries.length > MAX_EXTRA_HEADERS) throw refuse(`there can be ${MAX_EXTRA_HEADERS} at most`);
  const headers: ExtraHeaders = {};
  for (const entry of entries) {
    const [name, value] = [entry.name.trim(), entry.value.trim()];
    checkName(name, entry.place);
    if (valueIn(headers, name)) throw refuse(`${name} is given twice`);
    if (value !== MASK) checkValue(name, value);
    headers[name] = value === MASK ? keptValue(name, url, stored) : value;
  }
  if (Object.entries(headers).flat().join("").length > MAX_EXTRA_HEADER_BYTES) {
    throw refuse(`names and values can take ${MAX_EXTRA_HEADER_BYTES / 1024} KiB in all`);
  }
  if (valueIn(headers, "authorization") && (url.username || url.password)) {
    throw refuse("Authorization clashes with the user name and password in the URL; keep one of the two");
  }
  return headers;
}
