import type { IncomingMessage, ServerResponse } from "node:http";
import { unescape as percentDecode } from "node:querystring";
import { onTheWire } from "./answer";
import { receiverOf } from "./node-request";
import { LIVE, readiness } from "./readiness";

const WEBHOOK_PATH = /^(?:https?:\/[^/?]+)?\/api\/webhooks(?:\/([^?]*))?(?:\?|$)/i;
const HEALTH_PATH = /^\/api\/health(\/live)?\/?(?:\?|$)/;

const NOT_FOUND = {
  status: 404,
  body: { error: { code: "not_found", message: "This port only takes webhooks and serves files." } },
};
const NOT_POST = {
  status: 405,
  body: { error: { code: "invalid_request", message: "Webhooks are sent with POST." } },
};

/**
 * The slug that a request's target names, or null if it is no webhook's. Joining URLs doubles slashes, and senders
 * follow no redirect. Whatever else follows the prefix is taken for the slug, so that the request is kept.
 */
export function webhookSlug(url = ""): string | null {
  const match = WEBHOOK_PATH.exec(url.replace(/\/{2,}/g, "/"));
  return match && percentDecode((match[1] ?? "").replace(/\/$/, ""));
}

function route(request: IncomingMessage) {
  const slug = webhookSlug(request.url);
  if (slug !== null) return request.method === "POST" ? receiverOf(request)(slug) : NOT_POST;
  const health = HEALTH_PATH.exec(request.url ?? "");
  if (!health) return NOT_FOUND;
  return health[1] ? LIVE : readiness();
}

/** The door on the webhook-only port: webhooks and health. */
export async function webhookListener(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { status, headers, text } = onTheWire(await route(request));
  response.writeHead(status, headers).end(text);
}
