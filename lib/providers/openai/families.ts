import type { EventMeaning } from "../types";

interface Family {
  /** Also the start of the family's event types. */
  kind: string;
  idPrefix: string;
  /** Null where the webhook does not say enough to build the URL. */
  path: string | null;
  /** Terminal statuses, which are also the ends of the event types. */
  endings: ReadonlyMap<string, EventMeaning>;
}

function family(
  kind: string,
  idPrefix: string,
  path: string | null,
  endings: Record<string, EventMeaning>,
): Family {
  return { kind, idPrefix, path, endings: new Map(Object.entries(endings)) };
}

export const FAMILIES = [
  family("response", "resp_", "/v1/responses", {
    completed: "completed",
    incomplete: "degraded",
    failed: "failed",
    cancelled: "canceled",
  }),
  family("batch", "batch_", "/v1/batches", {
    completed: "completed",
    failed: "failed",
    cancelled: "canceled",
    expired: "expired",
  }),
  family("fine_tuning.job", "ftjob-", "/v1/fine_tuning/jobs", {
    succeeded: "completed",
    failed: "failed",
    cancelled: "canceled",
  }),
  family("eval.run", "evalrun_", null, { succeeded: "completed", failed: "failed", canceled: "canceled" }),
  family("video", "video_", "/v1/videos", { completed: "completed", failed: "failed" }),
];
