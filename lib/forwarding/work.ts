import { hash } from "node:crypto";
import { errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import { drain } from "@/lib/work/drain";
import { forwardHead, wholeBody } from "./body";
import { type DueForward, dueDestinations, dueForwards } from "./due";
import { type Attempt, recordAttempts } from "./record";
import { providerBody, unreadBytes } from "./stored-event";
import { sendTo } from "./target";
import { FORWARDS } from "./wake";

/** Of large bodies in flight to one destination. */
const MAX_LARGE_BYTES = 16 * 1024 * 1024;

const UNREAD = {
  status: null,
  durationMs: 0,
  error: "Not sent: Landfall could not read the event from its database",
  reply: null,
  retryAfterSeconds: null,
  connected: false,
};

async function attempt({ event, source, target, resends }: DueForward, lost: AbortSignal): Promise<Attempt> {
  const at = new Date();
  try {
    const raw = await providerBody(event);
    const head = forwardHead(event, source, raw);
    const text = wholeBody(head, raw);
    const posted = await sendTo(target, { webhookId: event.webhookId, text, resend: resends > 0 }, lost);
    // An erasure that comes later than the read waits for this forward, and then removes what it stored.
    if (event.erased) return Object.assign(posted, { at });
    return Object.assign(posted, { at, head, rawSha256: raw?.length ? hash("sha256", raw) : undefined });
  } catch (error) {
    // Counted as a failure, so that it backs off and the others go on.
    log().error({ jobId: event.jobId, cause: errorMessage(error) }, "Could not prepare a forward");
    return { ...UNREAD, at };
  }
}

function fits({ event }: DueForward, underWay: DueForward[]): boolean {
  if (unreadBytes(event) === 0) return true;
  const inFlight = underWay.reduce((sum, other) => sum + unreadBytes(other.event), 0);
  return inFlight === 0 || inFlight + unreadBytes(event) <= MAX_LARGE_BYTES;
}

export const forwarding = drain({
  name: FORWARDS,
  everyMs: 250,
  dueKeys: dueDestinations,
  due: dueForwards,
  fits,
  handle: attempt,
  settle: recordAttempts,
});
