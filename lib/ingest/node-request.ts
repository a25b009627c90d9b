import type { IncomingMessage } from "node:http";
import type { HeaderMap } from "@/lib/providers/types";
import { queryOfTarget } from "./query";
import type { IncomingBody } from "./read-request";
import { receive } from "./receive";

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

/** Notes what was sent and when. The function that it gives reads the body and stores the webhook. */
export function receiverOf(request: IncomingMessage) {
  const { headers, url } = request;
  const receivedAt = new Date();
  return (slug: string) =>
    receive(slug, headers as HeaderMap, bodyOf(request), receivedAt, queryOfTarget(url));
}
