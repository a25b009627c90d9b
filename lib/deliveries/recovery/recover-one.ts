import { noteNoChange } from "@/lib/auth/audit-notes";
import { AppError } from "@/lib/common/errors";
import { type Answer, answerWith } from "@/lib/ingest/answer";
import { requireDelivery } from "../stored";
import { isReplacement, rejudgeAll } from "./rejudge";
import { replaceDeliveries } from "./replace";

/** Judges one delivery again, and answers as its webhook would. One that is in already keeps its verdict. */
export async function recoverDelivery(id: string, takeInAt?: string): Promise<Answer> {
  const old = await requireDelivery(id);
  if (old.reason && !old.body) {
    throw new AppError("conflict", "This delivery's body has been removed, so it cannot be judged again.");
  }
  const results = await rejudgeAll([old], takeInAt);
  const unchanged = results.find((result) => "reason" in result);
  if (unchanged) {
    noteNoChange();
    return answerWith(old.verdict, unchanged.reason ?? undefined, old.id);
  }

  await replaceDeliveries(results.filter(isReplacement));
  // Read back, since another recovery of the same delivery may have got there first.
  const { verdict, reason } = await requireDelivery(id, "if rejected");
  return answerWith(verdict, reason ?? undefined, old.id);
}
