import type { IncomingMessage } from "node:http";
import { onTheWire } from "./answer";
import { queryOfTarget } from "./query";
import { receive } from "./receive";

const QUERY_HEADER = "x-landfall-query";

/** Next would respell a query, drop some names from it, and take others for the route's own parameters. */
export function setQueryAside(request: IncomingMessage): void {
  request.headers[QUERY_HEADER] = queryOfTarget(request.url);
  request.url = request.url?.split("?", 1)[0];
}

export function toResponse(reply: { status: number; body: object }): Response {
  const { text, ...init } = onTheWire(reply);
  return new Response(text, init);
}

/** The door through Next's API route. */
export async function receiveWebRequest(slug: string, request: Request): Promise<Response> {
  const headers = Object.fromEntries(request.headers);
  const query = headers[QUERY_HEADER];
  // Our own server adds these; the sender did not.
  delete headers[QUERY_HEADER];
  delete headers["x-landfall-client-address"];
  const body = {
    whole: async () => Buffer.from(await request.arrayBuffer()),
    chunks: () => (request.body ?? new Blob().stream()).values(),
  };
  return toResponse(await receive(slug, headers, body, new Date(), query));
}
