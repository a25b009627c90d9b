import { createServer, type RequestListener, type Server, type ServerResponse } from "node:http";
import { format } from "node:util";
import compression from "compression";
import { log } from "@/lib/common/log";
import { PACKAGE_ROOT } from "@/lib/common/package-root";
import { settings } from "@/lib/common/settings";
import { setAside } from "@/lib/ingest/web-door";
import { webhookListener, webhookSlug } from "@/lib/ingest/webhook-listener";
import { vouchForClient } from "./client-address";
import { admitToPage, isPage } from "./page-guard";

/** Next would redirect or refuse any other spelling of a webhook's path, or resolve it to another route. */
const PLAIN_WEBHOOK_PATH = /^\/api\/webhooks\/[\w-]+\/?(\?|$)/;

type Middleware = (...args: [...Parameters<RequestListener>, next: () => void]) => void;

/** Next prints its start-up notes and its errors straight to the console, which would break up JSON logs. */
async function keepNextInTheLog(prepare: () => Promise<void>): Promise<void> {
  console.warn = (...words) => log().warn({ detail: format(...words) }, "Warning from a library");
  console.error = (...words) => log().error({ detail: format(...words) }, "Unexpected error");
  const print = console.log;
  console.log = (...words) => log().debug(format(...words));
  await prepare().finally(() => {
    console.log = print;
  });
}

/** Next answers 500 to a path whose percent-encoding is broken. */
function readableUrl(target = ""): URL | null {
  try {
    decodeURIComponent(target.split("?")[0] ?? "");
    return new URL(target.startsWith("/") ? `http://localhost${target}` : target);
  } catch {
    return null;
  }
}

/** Next takes this ending for a request of its own, but here it can only be the end of an id. */
const hideRscEnding = (url = "") => url.replace(/\.rsc(?=$|[/?])/g, "%2Ersc");

const JSON_TYPE = { "content-type": "application/json" };
const refusal = (message: string) => JSON.stringify({ error: { code: "invalid_request", message } });

/** Next answers a method that a route lacks with an empty 405, and has no hook for that. */
function explainWrongMethod(response: ServerResponse): void {
  const end = response.end.bind(response) as (...args: unknown[]) => ServerResponse;
  response.end = (...args: unknown[]) => {
    if (response.statusCode !== 405 || response.headersSent) return end(...args);
    response.writeHead(405, JSON_TYPE);
    return end(
      refusal(`This route does not take ${response.req.method}. /api-reference lists each route's methods.`),
    );
  };
}

export async function startDashboard(server: Server, dev: boolean) {
  Object.assign(process.env, {
    NODE_ENV: dev ? "development" : "production",
    NEXT_TELEMETRY_DISABLED: "1",
    // The command has read .env. Next would read it again, and expand any $ in a secret.
    __NEXT_PROCESSED_ENV: "true",
  });
  const { default: next } = await import("next");
  const { localUrl, port, trustProxy } = settings();
  // Next takes over every request with an Upgrade header on the server that it is given. Only reloading needs
  // that, and some senders offer "Upgrade: h2c" with an ordinary webhook, which would get no answer.
  const httpServer = dev ? server : createServer();
  const app = next({ dev, dir: PACKAGE_ROOT, hostname: new URL(localUrl).hostname, port, httpServer });
  await (dev ? app.prepare() : keepNextInTheLog(() => app.prepare()));
  const handleInNext = app.getRequestHandler();
  const compress = compression() as unknown as Middleware;

  const handler: RequestListener = (request, response) => {
    // A webhook's reply is too short to compress.
    if (request.method === "POST" && PLAIN_WEBHOOK_PATH.test(request.url ?? "")) {
      setAside(request, response);
      return void handleInNext(request, response);
    }
    if (webhookSlug(request.url) !== null) return void webhookListener(request, response);
    const url = readableUrl(request.url);
    if (!url) {
      const message = "The path is not percent-encoded correctly. Write a % in an id as %25.";
      return void response.writeHead(400, JSON_TYPE).end(refusal(message));
    }
    request.url = hideRscEnding(request.url);
    vouchForClient(request.headers, request.socket.remoteAddress, trustProxy);
    compress(request, response, async () => {
      const isForDevTools = dev && url.pathname.startsWith("/__nextjs");
      if (!isPage(url) || isForDevTools) explainWrongMethod(response);
      else if (!(await admitToPage(url, request, response))) return;
      handleInNext(request, response);
    });
  };
  return { handler, close: () => app.close() };
}
