import { createHmac, randomBytes } from "node:crypto";
import type { Dialect, SimulatedJob } from "../types";

export const randomHex = (length: number) => randomBytes(length).toString("hex").slice(0, length);

export const seconds = (time: Date) => Math.floor(time.getTime() / 1000);

export const succeeded = (job: SimulatedJob) => job.ending === "completed" || job.ending === "degraded";

export const startOf = (job: SimulatedJob) =>
  new Date(job.createdAt.getTime() + (job.queuedSeconds ?? 0) * 1000);

/** Undefined while it runs. */
export const runSeconds = (job: SimulatedJob) =>
  job.finishedAt ? Math.max(0, job.finishedAt.getTime() - startOf(job).getTime()) / 1000 : undefined;

export function newestFirst(jobs: Iterable<SimulatedJob>, kind: string): SimulatedJob[] {
  return [...jobs]
    .filter((job) => job.kind === kind)
    .reverse()
    .sort((a, b) => b.createdAt.getTime() - a.createdAt.getTime());
}

export function requestCounts({ requests, ending }: SimulatedJob) {
  const failures = ending === "degraded" ? 1 : 0;
  const { completed, failed } = requests ?? {
    completed: ending === "completed" || ending === "degraded" ? 9 - failures : 0,
    failed: failures,
  };
  return { total: requests ? completed + failed : 9, completed, failed };
}

export function hmacHex(secret: string, prefix: string, body: Buffer): string {
  return createHmac("sha256", secret).update(prefix).update(body).digest("hex");
}

export const standardSigning = {
  newSecret: () => `whsec_${randomBytes(24).toString("base64")}`,
  sign(body, { secret, timestamp, messageId }) {
    const key = Buffer.from(secret.replace("whsec_", ""), "base64");
    const signature = createHmac("sha256", key)
      .update(`${messageId}.${timestamp}.`)
      .update(body)
      .digest("base64");
    return {
      "webhook-id": messageId,
      "webhook-timestamp": timestamp,
      "webhook-signature": `v1,${signature}`,
    };
  },
} satisfies Partial<Dialect>;
