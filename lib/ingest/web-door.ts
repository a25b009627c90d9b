import { onTheWire } from "./answer";
import { receive } from "./receive";

export function toResponse(reply: { status: number; body: object }): Response {
  const { text, ...init } = onTheWire(reply);
  return new Response(text, init);
}

/** The door through Next's API route. */
export async function receiveWebRequest(slug: string, request: Request): Promise<Response> {
  const headers = Object.fromEntries(request.headers);
  // Our own server adds this one; the sender did not.
  delete headers["x-landfall-client-address"];
  const answer = await receive(slug, headers, {
    whole: async () => Buffer.from(await request.arrayBuffer()),
    chunks: () => (request.body ?? new Blob().stream()).values(),
  });
  return toResponse(answer);
}
