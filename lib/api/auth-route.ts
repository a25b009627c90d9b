import type { z } from "zod";
import { checkOrigin } from "@/lib/auth/origin";
import { errorResponse } from "./error-response";
import { parseInput, readJson } from "./input";
import { withApiHeaders } from "./security-headers";

/** Anyone can call these routes, so they read little. */
const MAX_BODY_KIB = 8;

/** Makes a POST handler under /api/auth, where a password or a link takes the place of a token. */
export function authRoute<Body extends z.ZodType>(
  schema: Body,
  handle: (body: z.output<Body>, headers: Headers) => Promise<Response>,
) {
  return async (request: Request): Promise<Response> => {
    const { headers } = request;
    try {
      // A browser always names the origin of a POST; a script that signs in does not.
      if (headers.has("origin")) checkOrigin(headers);
      const body = parseInput(schema, await readJson(request, MAX_BODY_KIB)) as z.output<Body>;
      return withApiHeaders(await handle(body, headers));
    } catch (error) {
      return errorResponse(error);
    }
  };
}
