import { checkUrl, invalidUrl } from "./endpoint";
import { MASK } from "./words";

function withHiddenParts(text: string, stored: URL): string {
  if (!URL.canParse(text) || /\s/.test(text)) return text;
  const url = new URL(text);
  const parameters = url.search.slice(1).split("&");
  const keepsQuery = parameters.includes(MASK) && stored.search !== "";
  const keepsCredentials =
    url.username === MASK && !url.password && Boolean(stored.username || stored.password);
  if (!keepsQuery && !keepsCredentials) return text;
  // Otherwise anyone who may edit it could read the hidden parts, by sending them to a server of their own.
  if (url.origin !== stored.origin) {
    throw invalidUrl(
      `what ${MASK} hides is sent only to ${stored.origin}; for another address, enter the whole URL`,
    );
  }
  if (keepsQuery)
    url.search = `?${parameters.map((each) => (each === MASK ? stored.search.slice(1) : each)).join("&")}`;
  if (keepsCredentials) Object.assign(url, { username: stored.username, password: stored.password });
  return url.href;
}

/** Checks a URL as it is entered. Where it still shows the mask, it keeps that part of the `stored` one. */
export function enteredUrl(text: string, stored?: string): URL {
  const url = checkUrl(stored ? withHiddenParts(text, new URL(stored)) : text);
  const masks = (href = "") => href.split(MASK).length;
  if (masks(url.href) > masks(stored)) {
    throw invalidUrl(
      `has ${MASK} in place of a hidden part; leave that as it was shown, or enter the whole URL`,
    );
  }
  return url;
}
