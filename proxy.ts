import { type NextRequest, NextResponse } from "next/server";
import { pageHeaders, pagePolicy } from "@/lib/api/security-headers";
import { ACTOR_HEADER } from "@/lib/auth/actor";
import { authorize } from "@/lib/auth/authorize";
import { isHttps } from "@/lib/auth/origin";
import { AppError, errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";

/** Never /api: Next copies the body of whatever passes through here, and cuts a long one short. */
export const config = { matcher: "/((?!api/|_next/).*)" };

const OPEN_PATHS = /^\/(sign-in|setup|invite|icon\.svg|favicon\.ico)\/?$/;

function toSignIn(request: NextRequest): NextResponse {
  const page = new URL(request.url);
  // Next's router adds this to the requests that it makes for a page.
  page.searchParams.delete("_rsc");
  const next = page.pathname + page.search;
  const url = new URL("/sign-in", request.url);
  if (next !== "/") url.searchParams.set("next", next);
  return NextResponse.redirect(url, 303);
}

/** The guard is here and not in a layout, which Next skips when the browser says that it has it already. */
async function guard(request: NextRequest, policy: string): Promise<NextResponse> {
  const headers = new Headers(request.headers);
  // Next reads the nonce for its own scripts from this.
  headers.set("content-security-policy", policy);
  try {
    if (!OPEN_PATHS.test(request.nextUrl.pathname)) {
      headers.set(ACTOR_HEADER, encodeURIComponent(JSON.stringify(await authorize(request, "read"))));
    }
    return NextResponse.next({ request: { headers } });
  } catch (error) {
    if (error instanceof AppError) return toSignIn(request);
    log().error({ cause: errorMessage(error) }, "page request failed");
    return new NextResponse("Landfall cannot reach its database. Try again shortly.", {
      status: 503,
      headers: { "retry-after": "5", refresh: "5" },
    });
  }
}

export async function proxy(request: NextRequest): Promise<NextResponse> {
  const policy = pagePolicy(btoa(crypto.randomUUID()));
  const response = await guard(request, policy);
  for (const [name, value] of Object.entries(pageHeaders(policy, isHttps(request.headers)))) {
    response.headers.set(name, value);
  }
  return response;
}
