import { formatCount } from "@/components/ui/format";
import type { BulkReport, BulkRunView } from "@/lib/bulk/schemas";

export type Result = BulkReport["results"][number];

interface Meaning {
  /** `open` may still go either way. `unknown` is beyond the jobs that a run follows. */
  is: "success" | "open" | "unknown" | "trouble";
  text?: string;
  advice?: string;
  href?: string;
}

const MEANINGS: Record<string, Meaning> = {
  arrived: { is: "success" },
  polled: { is: "success" },
  delivered: { is: "success" },
  accepted: { is: "success" },
  duplicate: { is: "success" },
  unfinished: { is: "success", text: "polled, but still pending" },
  kept: { is: "success" },
  already_kept: { is: "success" },
  nothing_to_copy: { is: "success", text: "with nothing to copy" },
  opted_out: { is: "success", text: "skipped: the source does not copy files" },
  erased: { is: "success" },
  already_erased: { is: "success" },
  deliveries_erased: { is: "success", text: "erased among the rejected and unrecognized deliveries" },
  finishing: { is: "open", text: "being erased" },
  erasing: { is: "unknown", text: "more still being erased when the run ended" },
  awaits_forward: {
    is: "trouble",
    text: "waiting for an undelivered forward",
    advice:
      "The rest of each job is erased once its forwards are delivered, or their destination is deleted.",
  },
  files_in_store: {
    is: "trouble",
    text: "erased, but with files still in the store",
    advice: "Their links no longer work. The files are deleted as soon as Landfall can reach the store.",
  },
  no_such_job: { is: "trouble", text: "skipped: there is no such job" },
  copying: { is: "unknown", text: "more queued", href: "/jobs?files=waiting" },
  lost: { is: "trouble", text: "with a file that could not be copied" },
  waiting: { is: "open", text: "on the way" },
  requested: { is: "unknown", text: "more requested" },
  queued: { is: "unknown", text: "more queued", href: "/destinations" },
  rejected: { is: "trouble", text: "arrived, but rejected", advice: "Open a job to see why." },
  nothing_came: {
    is: "trouble",
    text: "requested, but nothing came",
    advice: "The provider may be sending to another URL, or may be unable to reach Landfall.",
  },
  paused: { is: "trouble", text: "waiting at a paused destination" },
  behind_failures: { is: "trouble", text: "waiting at a failing destination" },
  retrying: { is: "trouble", text: "failed, and being retried" },
  without_a_key: { is: "trouble", text: "skipped: the source has no API key" },
  without_an_api: { is: "trouble", text: "skipped: the sender has no API" },
  test_events: { is: "trouble", text: "skipped: a provider cannot send a test event again" },
  still_rejected: { is: "trouble", href: "/rejected" },
  still_unrecognized: { is: "trouble", href: "/rejected?view=unrecognized" },
  unrecognized: { is: "trouble", href: "/rejected?view=unrecognized" },
};

/** A result is trouble unless it is known not to be. */
export function meaningOf(result: string): Meaning & { text: string } {
  return { is: "trouble", text: result.replaceAll("_", " "), ...MEANINGS[result] };
}

export interface Summary {
  look: "busy" | "good" | "neutral" | "warn" | "bad";
  text: string;
}

/** That a run has ended says nothing of whether it worked, so only its results can make it good. */
export function summarize({ state }: Pick<BulkRunView, "state">, results: Result[] | undefined): Summary {
  if (state === "running") return { look: "busy", text: "running" };
  if (state === "failed") return { look: "bad", text: "failed" };
  if (state === "canceled") return { look: "neutral", text: "canceled" };
  if (!results) return { look: "neutral", text: "ended" };

  const counts = { success: 0, open: 0, unknown: 0, trouble: 0 };
  for (const { result, count } of results) counts[meaningOf(result).is] += count;
  const { success, open, unknown, trouble } = counts;
  const all = success + open + unknown + trouble;
  if (all === 0) return { look: "neutral", text: "there was nothing to do" };
  if (open > 0) return { look: "busy", text: "waiting" };
  if (success === all) return { look: "good", text: "done" };
  if (trouble === all) return { look: "bad", text: "none succeeded" };
  return {
    look: trouble > 0 ? "warn" : "neutral",
    text: `${unknown > 0 ? "at least " : ""}${formatCount(success)} of ${formatCount(all)} succeeded`,
  };
}
