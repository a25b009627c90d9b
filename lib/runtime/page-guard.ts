import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { finished } from "node:stream";
import { pageHeaders, pagePolicy } from "@/lib/api/security-headers";
import { authorize } from "@/lib/auth/authorize";
import { isHttps } from "@/lib/auth/origin";
import { issuePass, PASS_HEADER } from "@/lib/auth/passes";
import { AppError, errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import { paintBeforeScripts } from "./paint-first";

const OPEN_PATHS = /^\/(sign-in|setup|invite|icon\.svg|favicon\.ico)\/?$/;
/** Next goes on drawing a page that the browser has given up on. */
const DRAWING_ON_MS = 5_000;
const TEXT_TYPE = { "content-type": "text/plain; charset=utf-8" };

export const isPage = ({ pathname }: URL) => !/^\/(api|_next)\//.test(pathname);

function signInPath(page: URL): string {
  // Next's router adds this to the requests that it makes for a page.
  page.searchParams.delete("_rsc");
  const next = page.pathname + page.search;
  return next === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next })}`;
}

/**
 * Says whether the page may be drawn, and answers the request if not. The guard is not in a layout, which Next
 * skips when the browser says that it has it already.
 */
export async function admitToPage(url: URL, request: IncomingMessage, response: ServerResponse) {
  const nonce = btoa(randomUUID());
  const policy = pagePolicy(nonce);
  try {
    const headers = new Headers(request.headers as Record<string, string>);
    response.setHeaders(new Headers(pageHeaders(policy, isHttps(headers))));
    if (!OPEN_PATHS.test(url.pathname)) {
      const { pass, revoke } = issuePass(await authorize({ method: "GET", headers }, "read"));
      request.headers[PASS_HEADER] = pass;
      finished(response, () => setTimeout(revoke, DRAWING_ON_MS).unref());
    }
  } catch (error) {
    if (error instanceof AppError) response.writeHead(303, { location: signInPath(url) }).end();
    else {
      log().error({ cause: errorMessage(error) }, "page request failed");
      response.writeHead(503, { ...TEXT_TYPE, "retry-after": "5", refresh: "5" });
      response.end("Landfall cannot reach its database. Try again shortly.");
    }
    return false;
  }
  // Next would read the body, in case it held a server action.
  if (request.method !== "GET" && request.method !== "HEAD") {
    response.writeHead(405, { ...TEXT_TYPE, allow: "GET, HEAD" }).end("A page can only be read.");
    return false;
  }
  // Next reads the nonce for its own scripts from this.
  request.headers["content-security-policy"] = policy;
  paintBeforeScripts(response, nonce);
  return true;
}
