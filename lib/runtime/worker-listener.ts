import type { IncomingMessage, ServerResponse } from "node:http";
import { metricsOperation } from "@/lib/api/metrics-operation";
import { webhookListener } from "@/lib/ingest/webhook-listener";

const NOT_FOUND = {
  error: { code: "not_found", message: "A worker serves only health, metrics and files." },
};

/** What a worker serves, without the cost of loading Next. */
export async function workerListener(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const path = request.url?.replace(/\/?(\?.*)?$/, "");
  if (path === "/api/health" || path === "/api/health/live") return webhookListener(request, response);

  const headers = { authorization: request.headers.authorization ?? "" };
  const reply =
    path === "/api/v1/metrics"
      ? await metricsOperation(new Request(`http://localhost${path}`, { headers }), {
          params: Promise.resolve({}),
        })
      : Response.json(NOT_FOUND, { status: 404 });
  response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
}
