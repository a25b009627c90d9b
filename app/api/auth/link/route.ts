import { errorResponse } from "@/lib/api/error-response";
import { withApiHeaders } from "@/lib/api/security-headers";
import { redeemSignInLink } from "@/lib/auth/links";
import { startSession } from "@/lib/auth/session";

export async function GET(request: Request) {
  try {
    const memberId = await redeemSignInLink(new URL(request.url).searchParams.get("token")?.trim() ?? "");
    const headers = memberId ? await startSession(request.headers, memberId) : new Headers();
    // A used link leads there too: its first user is still signed in, and anyone else is asked to.
    headers.set("location", "/");
    return withApiHeaders(new Response(null, { status: 303, headers }));
  } catch (error) {
    return errorResponse(error);
  }
}
