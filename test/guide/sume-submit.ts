import { json } from "node:stream/consumers";
import { listenOnLoopback } from "@/lib/simulators/loopback";
import type { Simulator } from "@/lib/simulators/simulator";

/** Sume's route for submitting. Landfall never calls it, so the simulator has none. */
export function listenForSubmits(sume: Simulator) {
  const idsByKey = new Map<unknown, string>();
  return listenOnLoopback(async (request, response) => {
    const { method, url, headers } = request;
    if (`${method} ${url}` !== "POST /v1/image-router/generate") return void response.writeHead(404).end();
    if (headers["x-api-key"] !== sume.apiKey) return void response.writeHead(401).end();
    const { model, prompt, webhook_url: webhookUrl } = (await json(request)) as any;
    const key = headers["idempotency-key"] ?? Symbol();
    const id = idsByKey.get(key) ?? sume.createJob({ model, prompt, webhookUrl, costFinal: false }).id;
    idsByKey.set(key, id);
    response.writeHead(202).end(JSON.stringify({ data: { request_id: id, job: { id, status: "queued" } } }));
  });
}
