import { db } from "@/lib/db/client";
import { outageStart } from "@/lib/forwarding/outage";
import { type Finding, MINUTE_MS, utcMinute } from "./finding";

const FAILURES_TO_START = 5;
/** Longer than an app usually takes to restart. */
const FAILING_TO_START_MS = MINUTE_MS;

export async function destinationFindings(now: number): Promise<Finding[]> {
  const destinations = await db().destination.findMany({ where: { deletedAt: null } });
  return destinations.flatMap((destination) => {
    const { id, name, paused, failures, lastError } = destination;
    const since = outageStart(destination);
    if (!since) return [];
    return {
      kind: "destination_failing",
      subjectId: id,
      starts: !paused && failures >= FAILURES_TO_START && now - since.getTime() > FAILING_TO_START_MS,
      title: `Destination ${name} ${paused ? "was failing, and is paused" : "keeps failing"}`,
      detail: `No forward has reached it since ${utcMinute(since)}. Last attempt: ${lastError}.`,
      path: `/destinations/${id}`,
    };
  });
}
