import { errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import { ProviderApiError } from "@/lib/providers/api-error";
import { drain } from "@/lib/work/drain";
import { adjustConcurrency } from "./concurrency";
import { type DuePoll, duePolls, dueSources } from "./due";
import type { Polled } from "./policy";
import { readAndStore } from "./poll-job";
import { recordPolls } from "./schedule";

async function poll({ access, jobId }: DuePoll): Promise<Polled> {
  const polled = await readAndStore(access, jobId).catch((error) => {
    // Counted as a failure, so that it backs off and the others go on.
    log().error({ source: access.source.slug, jobId, cause: errorMessage(error) }, "Could not finish a poll");
    return new ProviderApiError("unavailable", "Landfall could not finish the poll. Its log has the cause.");
  });
  adjustConcurrency(access, polled);
  return polled;
}

export const polling = drain({
  name: "polls",
  everyMs: 1_000,
  dueKeys: dueSources,
  due: duePolls,
  handle: poll,
  settle: recordPolls,
});
