import { request } from "node:http";
import { Logger, run } from "graphile-worker";
import { Webhook } from "standardwebhooks";

/**
 * The usual way to forward: one graphile-worker task for each event, which posts it and records the attempt.
 * All settings are the defaults except concurrency, which matches a destination's. It runs as a process of
 * its own, as Landfall does.
 */
const [connectionString, url, secret, concurrency] = process.argv.slice(2);
const webhook = new Webhook(secret);

function post(id: string, body: string): Promise<number | undefined> {
  const at = new Date();
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": Math.floor(at.getTime() / 1000),
    "webhook-signature": webhook.sign(id, at, body),
  };
  return new Promise((resolve, reject) => {
    request(url, { method: "POST", headers }, (reply) =>
      reply.resume().on("end", () => resolve(reply.statusCode)),
    )
      .on("error", reject)
      .end(body);
  });
}

await run({
  connectionString,
  concurrency: Number(concurrency),
  logger: new Logger(() => () => {}),
  taskList: {
    async forward(payload, { query }) {
      const { id, body } = payload as { id: string; body: string };
      const startedAt = Date.now();
      const status = await post(id, body);
      await query("INSERT INTO attempts VALUES ($1, now(), $2, $3)", [id, status, Date.now() - startedAt]);
    },
  },
});
console.log("Running");
