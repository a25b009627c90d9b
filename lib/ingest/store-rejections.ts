import { hash } from "node:crypto";
import type { RejectionReason } from "@/lib/common/words";
import { ingestDb } from "@/lib/db/client";
import { type Delivery, DeliveryPacker, deliveryBytes } from "./delivery";
import { REJECTION_BUDGET } from "./limits";
import { EVICTION_RANK, rejectionStatement } from "./rejection-statement";
import { isTestJobId } from "./test-events";

export interface Rejection {
  sourceId: number;
  delivery: Delivery;
  reason: RejectionReason;
  /** It has a signature header, right or wrong. */
  signed: boolean;
  /** What the body claims; nothing vouches for it. */
  jobId: string | null;
  rawEvent: string | null;
}

function evictionRank({ reason, signed, delivery }: Rejection): number {
  if (reason === "timestamp_too_old" || reason === "timestamp_in_future")
    return EVICTION_RANK.correctlySigned;
  const isWhole = delivery.body.length === delivery.bodySize;
  return signed && isWhole ? EVICTION_RANK.signed : EVICTION_RANK.unrecoverable;
}

export async function storeRejections(rejections: Rejection[], budget = REJECTION_BUDGET): Promise<void> {
  const packer = new DeliveryPacker();
  // The statement finds repeats of what was stored before it, but not of its own rows.
  const seen = new Set<string>();

  const rows = rejections.map((rejection) => {
    const { sourceId, delivery, reason, jobId, rawEvent } = rejection;
    const rank = evictionRank(rejection);
    const bodyHash = rank >= EVICTION_RANK.signed ? hash("sha256", delivery.body, "base64") : undefined;
    const identity = `${sourceId}:${rank}:${bodyHash}`;
    const isRepeat = bodyHash !== undefined && seen.has(identity);
    seen.add(identity);
    return Object.assign(packer.add(delivery), {
      source_id: sourceId,
      received_at: delivery.receivedAt,
      reason,
      job_id: jobId,
      raw_event: rawEvent,
      test: isTestJobId(jobId),
      rank: isRepeat ? EVICTION_RANK.repeat : rank,
      body_hash: isRepeat ? undefined : bodyHash,
      budgeted_bytes: deliveryBytes(delivery),
    });
  });

  await rejectionStatement(ingestDb(), JSON.stringify(rows), packer.bytes(), budget.count, budget.bytes);
}
