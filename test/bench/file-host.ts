import { randomBytes, randomUUID } from "node:crypto";
import { pipeline } from "node:stream/promises";
import { listenOnLoopback } from "@/lib/simulators/loopback";
import type { Simulator } from "@/lib/simulators/simulator";
import { MiB } from "../support/memory";
import type { Webhook } from "./traffic";

const BLOCK = randomBytes(MiB);

function* blocks(bytes: number) {
  for (let left = bytes; left > 0; left -= MiB) yield BLOCK.subarray(0, left);
}

/** Serves `/BYTES/NAME` from memory, since it shares the processor with what is measured. */
export async function startFileHost() {
  let opened: Promise<void> | undefined;
  const server = await listenOnLoopback(async ({ url = "" }, response) => {
    await opened;
    const bytes = Number(url.split("/")[1]);
    response.writeHead(200, { "content-type": "video/mp4", "content-length": bytes });
    if (bytes <= MiB) response.end(BLOCK.subarray(0, bytes));
    else await pipeline(blocks(bytes), response);
  });
  const link = (bytes: number) => `${server.url}/${bytes}/${randomUUID()}.mp4`;
  return {
    link,
    close: server.close,
    /** Holds every request until the returned function is called. */
    hold() {
      let release!: () => void;
      opened = new Promise((resolve) => (release = resolve));
      return release;
    },
    /** A job with one video of this size, in a body of about 1 KB. */
    webhook(sume: Simulator, bytes: number): Webhook {
      const jobId = `job_${randomUUID()}`;
      const payload = { artifacts: [{ type: "video", url: link(bytes), content_type: "video/mp4" }] };
      const trace = randomBytes(570).toString("base64");
      return {
        jobId,
        ...sume.sign(JSON.stringify({ event: "job.completed", job_id: jobId, payload, trace })),
      };
    },
  };
}
export type FileHost = Awaited<ReturnType<typeof startFileHost>>;
