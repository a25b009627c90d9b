import type { z } from "zod";
import { checkOrigin } from "@/lib/auth/origin";
import { errorResponse } from "./error-response";
import { parseInput, readJson } from "./input";
import { withApiHeaders } from "./security-headers";

/** Anyone can call these routes, so they read little. */
const MAX_BODY_KIB = 8;

type Handler = (request: Request) => Promise<Response>;

/** What the pages' calls are typed from, as with `operation()`. The reply has a type but no schema. */
interface Declares<Body, Reply> {
  spec: { body: Body; reply?: z.ZodType<Reply> };
}

/** Makes a POST handler under /api/auth, where a password or a link takes the place of a token. */
export function authRoute<Body extends z.ZodType, Reply>(
  schema: Body,
  handle: (body: z.output<Body>, headers: Headers) => Promise<ResponseInit & { reply: Reply }>,
): Handler & Declares<Body, Reply> {
  const handler: Handler = async (request) => {
    const { headers } = request;
    try {
      // A browser always names the origin of a POST; a script that signs in does not.
      if (headers.has("origin")) checkOrigin(headers);
      const body = parseInput(schema, await readJson(request, MAX_BODY_KIB)) as z.output<Body>;
      const { reply, ...init } = await handle(body, headers);
      return withApiHeaders(Response.json(reply, init));
    } catch (error) {
      return errorResponse(error);
    }
  };
  return Object.assign(handler, { spec: { body: schema } });
}
