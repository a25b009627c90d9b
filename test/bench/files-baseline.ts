import { hash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PgBoss } from "pg-boss";

/**
 * The usual way to keep files: one pg-boss job for each, which fetches it, buffers it, writes it with a sync and
 * updates its row. It has as many workers as Landfall has downloads, and they fetch their jobs in batches.
 */
const [connectionString, folder] = process.argv.slice(2);

const boss = await new PgBoss(connectionString).start();
await boss.createQueue("copy");
await boss.work<{ id: number; url: string }>(
  "copy",
  { localConcurrency: 10, batchSize: 20, burstWhenBatchFull: true, pollingIntervalSeconds: 0.5 },
  async (jobs) => {
    for (const { data } of jobs) {
      const bytes = Buffer.from(await (await fetch(data.url)).arrayBuffer());
      await writeFile(join(folder, String(data.id)), bytes, { flush: true });
      const row = [data.id, hash("sha256", bytes), bytes.length];
      await boss.getDb().executeSql("UPDATE copies SET sha256 = $2, bytes = $3 WHERE id = $1", row);
    }
  },
);
console.log("Running");
