const SITE = "http://landfall.invalid";

/** Where to go after signing in: a page of this site, however `next` is spelt. */
export function returnPath(next: unknown): string {
  if (typeof next !== "string" || !next.startsWith("/") || !URL.canParse(next, SITE)) return "/";
  const { origin, pathname, search } = new URL(next, SITE);
  // A path that starts with two slashes names a host when it is read again.
  return origin === SITE && !/^\/(\/|api\/)/.test(pathname) ? pathname + search : "/";
}
