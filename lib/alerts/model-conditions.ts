import { cleanText } from "@/lib/common/text";
import { commonestError } from "@/lib/health/figures";
import { FEWEST_JOBS, FEWEST_USUAL_JOBS, isFailing, worstStretch } from "@/lib/health/outage";
import { NOW_MINUTES } from "@/lib/health/periods";
import { type ModelRecord, readModels } from "@/lib/health/read";
import { categoryWords, formatShare } from "@/lib/health/words";
import { type Finding, MINUTE_MS } from "./finding";

const MAX_NAME_SHOWN = 100;

/** A model's name is outside text, which must not add lines of its own to a message. */
function nameOf(model: string): string {
  const line = model.replace(/[\s\p{Cc}\p{Cf}]+/gu, " ");
  return line.length > MAX_NAME_SHOWN ? `${cleanText(line, MAX_NAME_SHOWN)}…` : line;
}

function detailOf({ track: { slots, usual }, endings }: ModelRecord, now: number): string {
  const worst = worstStretch(slots, now);
  if (!worst)
    return `No job has ended in the last ${NOW_MINUTES} minutes, so there is no sign of a recovery.`;
  const minutes = Math.min(Math.ceil((now - worst.start) / MINUTE_MS), NOW_MINUTES);
  const period = minutes > 1 ? `${minutes} minutes` : "minute";
  const usualShare = usual.failed > 0 ? formatShare(usual.failed / usual.jobs) : "none";
  const comparison = usual.jobs >= FEWEST_USUAL_JOBS ? ` Usually ${usualShare} fail.` : "";
  const category = commonestError(endings.now);
  const cause = category ? ` Most common error: ${categoryWords(category)}.` : "";
  const [failed, jobs] = [worst.failed, worst.jobs].map((count) => count.toLocaleString("en-US"));
  const counted =
    worst.jobs < FEWEST_JOBS
      ? `No sign of a recovery yet: ${failed} of ${jobs} failed in the last ${NOW_MINUTES} minutes.`
      : `${failed} of ${jobs} jobs failed in the last ${period}.`;
  return `${counted}${comparison}${cause}`;
}

function findingOf(record: ModelRecord, now: number): Finding {
  const { sourceId, source, model } = record;
  // With no time range: that goes by when a job was first heard of, which can be long before it failed.
  const query = new URLSearchParams({
    source,
    ...(model ? { model } : { hasModel: "false" }),
    outcome: "failed",
  });
  return {
    kind: "model_failing",
    subjectId: sourceId,
    subjectName: model,
    // Of two instances that look at once, the slower must not reopen what the other has cleared.
    starts: record.track.alert?.clearedAt !== null,
    title: model
      ? `Model ${nameOf(model)} is failing at ${source}`
      : `Jobs with no model are failing at ${source}`,
    detail: detailOf(record, now),
    path: `/jobs?${query}`,
  };
}

export async function modelFindings(now: number): Promise<Finding[]> {
  const failing = (await readModels(now)).filter(({ track }) => isFailing(track, now));
  return failing.map((record) => findingOf(record, now));
}
