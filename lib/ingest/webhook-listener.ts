import type { IncomingMessage, ServerResponse } from "node:http";
import { unescape as percentDecode } from "node:querystring";
import type { HeaderMap } from "@/lib/providers/types";
import { onTheWire } from "./answer";
import type { IncomingBody } from "./read-request";
import { LIVE, readiness } from "./readiness";
import { receive } from "./receive";

const WEBHOOK_PATH = /^\/api\/webhooks\/([^/?]+)\/?(?:\?|$)/;
const HEALTH_PATH = /^\/api\/health(\/live)?\/?(?:\?|$)/;

const NOT_FOUND = {
  status: 404,
  body: { error: { code: "not_found", message: "This port takes webhooks only." } },
};
const NOT_POST = {
  status: 405,
  body: { error: { code: "invalid_request", message: "Webhooks are sent with POST." } },
};

function bodyOf(request: IncomingMessage): IncomingBody {
  return {
    // Events, because an async iterator costs more than the rest of reading a small body.
    whole: () =>
      new Promise((resolve, reject) => {
        if (request.destroyed) return reject(new Error("The sender hung up."));
        const parts: Buffer[] = [];
        request.on("data", (part: Buffer) => parts.push(part));
        request.on("end", () => resolve(Buffer.concat(parts)));
        request.on("error", reject);
      }),
    chunks: () => request[Symbol.asyncIterator](),
  };
}

function route(request: IncomingMessage) {
  const slug = WEBHOOK_PATH.exec(request.url ?? "")?.[1];
  if (slug !== undefined) {
    if (request.method !== "POST") return NOT_POST;
    return receive(percentDecode(slug), request.headers as HeaderMap, bodyOf(request));
  }
  const health = HEALTH_PATH.exec(request.url ?? "");
  if (!health) return NOT_FOUND;
  return health[1] ? LIVE : readiness();
}

/** The door on the webhook-only port: webhooks, health, and nothing else. */
export async function webhookListener(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { status, headers, text } = onTheWire(await route(request));
  response.writeHead(status, headers).end(text);
}
