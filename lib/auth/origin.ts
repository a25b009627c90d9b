import { AppError } from "@/lib/common/errors";
import { settings } from "@/lib/common/settings";

function knownOrigins(): URL[] {
  const { dashboardUrl, publicUrl, localUrl, port } = settings();
  const origins = [dashboardUrl, publicUrl, localUrl, `http://127.0.0.1:${port}`, `http://localhost:${port}`];
  return origins.flatMap((origin) => (origin ? new URL(origin) : []));
}

/** The server removes forwarded headers unless a proxy is trusted. */
const requestedHosts = (headers: Headers) => [headers.get("host"), headers.get("x-forwarded-host")];

export function isFromOurPage(headers: Headers): boolean {
  const origin = URL.parse(headers.get("origin") ?? "");
  return origin
    ? requestedHosts(headers).includes(origin.host) ||
        knownOrigins().some((url) => url.origin === origin.origin)
    : headers.get("sec-fetch-site") === "same-origin";
}

/** Refuses a request that a page of another site may have made the browser send. */
export function checkOrigin(headers: Headers): void {
  if (isFromOurPage(headers)) return;
  throw new AppError(
    "forbidden",
    "The request's Origin header does not name this Landfall. Behind a proxy, set LANDFALL_DASHBOARD_URL to the address in the browser. From a script, use an API token.",
  );
}

/** Whether the browser's address is https, which a proxy in front of us hides. */
export function isHttps(headers: Headers): boolean {
  const origin = URL.parse(headers.get("origin") ?? "");
  const address = origin ?? knownOrigins().find((url) => requestedHosts(headers).includes(url.host));
  return address?.protocol === "https:" || (!origin && headers.get("x-forwarded-proto") === "https");
}

export const clientAddress = (headers: Headers) => headers.get("x-landfall-client-address");
