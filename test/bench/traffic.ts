import { randomBytes, randomInt } from "node:crypto";
import type { SignOptions, Simulator } from "@/lib/simulators/simulator";
import type { SignedRequest } from "@/lib/simulators/types";

export interface Webhook extends SignedRequest {
  jobId: string;
  /** The query of its URL, with the `?`. */
  search?: string;
}

/** A completed job's webhook under a new id, brought up to `size` with text that does not compress. */
export function newWebhook(simulator: Simulator, size = 1024, signing?: SignOptions): Webhook {
  const job = simulator.createJob({ ending: "completed" });
  simulator.jobs.delete(job.id);
  const opening = `${simulator.webhook(job).body.toString().slice(0, -1)},"trace":"`;
  const room = Math.max(0, size - opening.length - 2);
  const filler = randomBytes(room).toString("base64").slice(0, room);
  return { jobId: job.id, ...simulator.sign(`${opening}${filler}"}`, signing) };
}

/** As `newWebhook`, for one of 500 customers and an order of its own. */
export function labelledWebhook(simulator: Simulator): Webhook {
  return { ...newWebhook(simulator), search: `?customer=customer-${randomInt(500)}&order=${randomInt(1e9)}` };
}
