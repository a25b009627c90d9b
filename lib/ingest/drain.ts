import { queues } from "./queues";

/** Resolves when everything queued has been written or given up on. */
export async function drainIngest(): Promise<void> {
  await Promise.all([queues.arrivals.drain(), queues.rejections.drain()]);
}
