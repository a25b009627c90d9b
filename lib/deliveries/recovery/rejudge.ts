import type { Reason, RejectionReason } from "@/lib/common/words";
import { maskedHeadersJson } from "@/lib/ingest/credentials";
import type { Delivery } from "@/lib/ingest/delivery";
import { type Judgement, judge } from "@/lib/ingest/judge";
import { storedQuery } from "@/lib/ingest/query";
import { readBody } from "@/lib/providers/read-body";
import { isClockFault } from "@/lib/providers/signing/clock";
import type { Reading, WebhookRequest } from "@/lib/providers/types";
import { freshSources, requireSource } from "@/lib/sources/cache";
import type { Source } from "@/lib/sources/source";
import { requestOf, type StoredDelivery, slugOf, sourceToday } from "../stored";

/** An arrival that takes the place of the stored row `old`. */
export interface Replacement {
  old: StoredDelivery;
  source: Source;
  delivery: Delivery;
  reading: Reading;
}

/** Why a delivery stays as it is. */
interface Unchanged {
  old: StoredDelivery;
  reason: Reason | null;
}

export const isReplacement = (result: Replacement | Unchanged): result is Replacement => "delivery" in result;

async function judgeWhateverTheTime(request: WebhookRequest, source: Source): Promise<Judgement> {
  const judgement = await judge(request, source);
  if (judgement.authentic || !isClockFault(judgement.reason)) return judgement;
  return { authentic: true, reading: readBody(source.provider, request.body, request.headers, source) };
}

async function rejudge(
  old: StoredDelivery,
  sources: Source[],
  takeInAt?: Source,
): Promise<Replacement | Unchanged> {
  const request = requestOf(old);
  const source = (old.verdict === "rejected" && takeInAt) || sourceToday(old, sources);
  if (!request || !source || !old.reason) return { old, reason: old.reason };
  if (request.body.length < old.bodySize) return { old, reason: "body_too_large" };

  let reading: Reading;
  if (old.verdict === "rejected") {
    const judgement = await (takeInAt ? judgeWhateverTheTime : judge)(request, source);
    if (!judgement.authentic) return { old, reason: judgement.reason };
    reading = judgement.reading;
  } else {
    // It was verified when it came, with a secret that may have been retired since.
    reading = readBody(source.provider, request.body, request.headers, source);
    if (!reading.ok) return { old, reason: reading.reason };
  }

  const sentTo = old.sentTo ?? slugOf(old.sourceId, sources);
  const reason = old.firstReason ?? old.reason;
  const delivery: Delivery = {
    id: old.id,
    receivedAt: old.receivedAt,
    sentTo: sentTo === source.slug ? null : sentTo,
    // Either may hold a secret that was entered only after the request was stored.
    headers: maskedHeadersJson(request.headers, sources),
    query: storedQuery(old.query, source, sources),
    body: request.body,
    bodySize: old.bodySize,
    first:
      (old.firstVerdict ?? old.verdict) === "rejected"
        ? { verdict: "rejected", reason: reason as RejectionReason }
        : { verdict: "unrecognized", reason },
  };
  return { old, source, delivery, reading };
}

/**
 * Judges stored deliveries again with today's sources, as of their arrival, and stores nothing. With
 * `takeInAt`, a rejected one needs only a right signature for that source. Results come oldest first.
 */
export async function rejudgeAll(
  deliveries: StoredDelivery[],
  takeInAt?: string,
): Promise<(Replacement | Unchanged)[]> {
  const sources = await freshSources();
  const target = takeInAt === undefined ? undefined : await requireSource(takeInAt);
  const results = [];
  // Newest first, so that a secret's last match is written once and not for each delivery.
  for (const old of deliveries.toSorted((a, b) => (a.id < b.id ? 1 : -1))) {
    results.push(await rejudge(old, sources, target));
  }
  return results.reverse();
}
