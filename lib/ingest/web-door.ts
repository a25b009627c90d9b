import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { processWide } from "@/lib/common/process-wide";
import { onTheWire } from "./answer";
import { receiverOf } from "./node-request";

const TICKET_HEADER = "x-landfall-ticket";

const NOT_SET_ASIDE = {
  status: 404,
  body: { error: { code: "not_found", message: "Send webhooks to /api/webhooks/ and a source's slug." } },
};

const waiting = processWide("webhooks-set-aside", () => new Map<string, ReturnType<typeof receiverOf>>());

/**
 * Keeps a webhook as it was sent, and gives Next a ticket to bring to the route. Next would add headers, respell the
 * query, and pass the body through web streams that take longer than verifying it.
 */
export function setAside(request: IncomingMessage, response: ServerResponse): void {
  const ticket = randomUUID();
  waiting.set(ticket, receiverOf(request));
  response.on("close", () => waiting.delete(ticket));
  request.headers = { [TICKET_HEADER]: ticket };
  request.url = request.url?.split("?", 1)[0];
}

export function toResponse(reply: { status: number; body: object }): Response {
  const { text, ...init } = onTheWire(reply);
  return new Response(text, init);
}

/** The door through Next's API route. */
export async function receiveWebRequest(slug: string, { headers }: Request): Promise<Response> {
  const receiveAt = waiting.get(headers.get(TICKET_HEADER) ?? "");
  return toResponse(receiveAt ? await receiveAt(slug) : NOT_SET_ASIDE);
}
