import { errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";

const REPEAT_MS = 60_000;
const complainedAt = new Map<string, number>();

/** An outage of the database fails all work many times a second, so each kind is logged once a minute. */
export function complain(work: string, error: unknown): void {
  if (Date.now() - (complainedAt.get(work) ?? 0) < REPEAT_MS) return;
  complainedAt.set(work, Date.now());
  log().error({ work, cause: errorMessage(error) }, "Background work failed, and will be tried again");
}
