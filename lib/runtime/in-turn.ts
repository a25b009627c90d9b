import { once } from "node:events";
import type { RequestListener } from "node:http";
import type { Socket } from "node:net";
import { onTheWire } from "@/lib/ingest/answer";

const MAX_WAITING = 100;
const TOO_MANY = onTheWire({
  status: 503,
  body: {
    error: {
      code: "unavailable",
      message: `${MAX_WAITING} requests already wait on this connection. Send this one again.`,
    },
  },
});

/**
 * Begins a pipelined request only when the one before it has been answered. Node never tells a queued reply of a
 * hang-up, so whatever it held open would stay open for good.
 */
export function inTurn(handler: RequestListener): RequestListener {
  const queues = new WeakMap<Socket, { length: number }>();
  return (request, response) => {
    if (response.socket) return handler(request, response);
    const queue = queues.get(request.socket) ?? { length: 0 };
    queues.set(request.socket, queue);
    // Unsent replies also make Node stop reading from the connection.
    if (queue.length >= MAX_WAITING) return response.writeHead(503, TOO_MANY.headers).end(TOO_MANY.text);
    queue.length++;
    once(response, "socket").then(() => {
      queue.length--;
      if (!request.socket.destroyed) handler(request, response);
    });
  };
}
