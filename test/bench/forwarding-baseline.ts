import { request } from "node:http";
import { PgBoss } from "pg-boss";
import { Webhook } from "standardwebhooks";

/**
 * The usual way to forward: one pg-boss job for each event, which posts it and records the attempt. There are as
 * many workers as a destination's concurrency, and each fetches in batches with no pause, as pg-boss advises for a
 * backlog. It runs as a process of its own, as Landfall does.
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

const boss = await new PgBoss(connectionString).start();
await boss.createQueue("forward");
await boss.work<{ id: string; body: string }>(
  "forward",
  {
    localConcurrency: Number(concurrency),
    batchSize: 20,
    burstWhenBatchFull: true,
    pollingIntervalSeconds: 0.5,
  },
  async (jobs) => {
    for (const { data } of jobs) {
      const startedAt = Date.now();
      const status = await post(data.id, data.body);
      const attempt = [data.id, status, Date.now() - startedAt];
      await boss.getDb().executeSql("INSERT INTO attempts VALUES ($1, now(), $2, $3)", attempt);
    }
  },
);
console.log("Running");
