import { errorResponse } from "@/lib/api/error-response";
import { withApiHeaders } from "@/lib/api/security-headers";
import { admitAgent } from "@/lib/mcp/admit";

export async function POST(request: Request): Promise<Response> {
  try {
    const actor = await admitAgent(request.headers);
    // Only now, so that no stranger can make the SDK take up memory.
    const [{ serveMcp }, { TOOLS }] = await Promise.all([import("@/lib/mcp/server"), import("./tools")]);
    return withApiHeaders(await serveMcp(TOOLS, request, actor));
  } catch (error) {
    return errorResponse(error);
  }
}

/** There is no stream to open and no session to end, and a 405 is how the protocol says so. */
function onlyPost(): Response {
  const error = { code: "invalid_request", message: "The MCP endpoint takes only POST." };
  return withApiHeaders(Response.json({ error }, { status: 405, headers: { allow: "POST" } }));
}

export { onlyPost as DELETE, onlyPost as GET };
