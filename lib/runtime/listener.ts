import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { MAX_HEAD_BYTES } from "@/lib/ingest/limits";
import { inTurn } from "./in-turn";

const TIMEOUTS = {
  headersTimeout: 10_000,
  requestTimeout: 60_000,
  connectionsCheckingInterval: 1000,
  // A proxy must be the one to close an idle connection, or it may send a webhook into one that we are closing.
  // Common ones wait 60 to 120 s.
  keepAliveTimeout: 125_000,
};
const BACKLOG = 4096;
const CLOSING_GRACE_MS = 15_000;

type Listener = {
  server: Server;
  port: number;
  /** Requests that came before this call have been waiting for it. */
  serve(handler: RequestListener): void;
  /** Finishes the requests in flight. */
  close(): Promise<void>;
};

function explain(error: NodeJS.ErrnoException, host: string, port: number, setting: string): string {
  if (error.code === "EADDRINUSE")
    return `Port ${port} is already in use: stop the program that uses it, or set ${setting}.`;
  if (error.code === "EACCES")
    return `This user may not listen on port ${port}: set ${setting} to 1024 or higher.`;
  return `Cannot listen on ${host} (${error.code}): HOST must be an address of this machine.`;
}

/** Takes the port at once, so that a taken one is reported before anything slow or lasting is done. */
export async function listen(host: string, port: number, setting: string): Promise<Listener> {
  const early: Parameters<RequestListener>[] = [];
  let handler: RequestListener | undefined;
  let closing = false;
  const begin: RequestListener = (request, response) => {
    if (closing) response.setHeader("connection", "close");
    if (handler) handler(request, response);
    else early.push([request, response]);
  };
  const server = createServer({ ...TIMEOUTS, maxHeaderSize: MAX_HEAD_BYTES }, inTurn(begin));
  await once(server.listen({ host, port, backlog: BACKLOG }), "listening").catch((cause) => {
    throw new Error(explain(cause, host, port, setting), { cause });
  });

  return {
    server,
    port: (server.address() as AddressInfo).port,
    serve(readyHandler) {
      handler = readyHandler;
      for (const [request, response] of early.splice(0)) if (!request.destroyed) handler(request, response);
    },
    async close() {
      closing = true;
      const closed = once(server.close(), "close");
      const reaper = setInterval(() => server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => server.closeAllConnections(), handler ? CLOSING_GRACE_MS : 0);
      await closed;
      clearInterval(reaper);
      clearTimeout(deadline);
    },
  };
}
