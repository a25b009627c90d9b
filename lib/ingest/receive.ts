import { cleanText } from "@/lib/common/text";
import type { RejectionReason } from "@/lib/common/words";
import { readBody } from "@/lib/providers/read-body";
import { providers } from "@/lib/providers/registry";
import type { HeaderMap, Reading } from "@/lib/providers/types";
import { allSources, sourceNamed } from "@/lib/sources/cache";
import { type Source, UNKNOWN_SOURCE_ID } from "@/lib/sources/source";
import { type Answer, answerWith, NOT_STORED } from "./answer";
import { outcomeOf } from "./arrival";
import { readAstray } from "./astray-claim";
import { maskedHeadersJson } from "./credentials";
import type { Delivery } from "./delivery";
import { newDeliveryId } from "./delivery-id";
import { judge } from "./judge";
import { MAX_BODY_BYTES, MAX_CLAIM_BODY_BYTES } from "./limits";
import { observeNotStored, observeStored } from "./observe";
import { storedQuery } from "./query";
import { queues } from "./queues";
import { type IncomingBody, type ReadBody, readRequestBody } from "./read-request";

const MAX_SLUG_LENGTH = 200;
const ALL_PROVIDERS = Object.values(providers);

/** Any provider's signature will do: a request at the wrong source or slug can still be taken in. */
function isSigned(headers: HeaderMap): boolean {
  return ALL_PROVIDERS.some((provider) => provider.isSigned(headers));
}

function subjectOf(reading: Reading | undefined) {
  const subject = reading?.ok ? reading.event : reading;
  return { jobId: subject?.jobId ?? null, rawEvent: subject?.rawEvent ?? null };
}

async function accept(source: Source, delivery: Delivery, reading: Reading): Promise<Answer> {
  const verdict = await queues.arrivals.add({ source, delivery, reading });
  const reason = reading.ok ? undefined : reading.reason;
  const outcome = reading.ok ? outcomeOf(reading.event, source) : undefined;
  const { jobId, rawEvent } = subjectOf(reading);
  observeStored(
    { source: source.slug, verdict, reason, outcome, rawEvent, jobId, deliveryId: delivery.id },
    delivery.receivedAt,
  );
  return answerWith(verdict, reason, delivery.id);
}

function readClaim(delivery: Delivery, headers: HeaderMap, source: Source | undefined, sources: Source[]) {
  if (delivery.bodySize > MAX_CLAIM_BODY_BYTES) return undefined;
  return source
    ? readBody(source.provider, delivery.body, headers, source)
    : readAstray(delivery.body, headers, sources);
}

async function reject(
  source: Source | undefined,
  delivery: Delivery,
  headers: HeaderMap,
  reason: RejectionReason,
  claim: Reading | undefined,
): Promise<Answer> {
  const { jobId, rawEvent } = subjectOf(claim);
  const sourceId = source?.id ?? UNKNOWN_SOURCE_ID;
  await queues.rejections.add({
    sourceId,
    delivery,
    reason,
    signed: isSigned(headers),
    jobId,
    rawEvent,
  });
  observeStored(
    {
      source: source?.slug ?? null,
      verdict: "rejected",
      reason,
      outcome: undefined,
      rawEvent,
      jobId,
      deliveryId: delivery.id,
    },
    delivery.receivedAt,
  );
  return answerWith("rejected", reason, delivery.id);
}

/**
 * Verifies, reads and stores one webhook; both doors lead here. It never throws, and answers 2xx only
 * after the commit. `body` is the bytes themselves when the request did not come over HTTP.
 */
export async function receive(
  slug: string,
  headers: HeaderMap,
  body: IncomingBody | Buffer,
  receivedAt = new Date(),
  query = "",
): Promise<Answer> {
  const id = newDeliveryId(receivedAt);
  let read: ReadBody | undefined;
  try {
    const sources = await allSources();
    const source = sourceNamed(sources, slug);
    read = Buffer.isBuffer(body)
      ? { bytes: body, size: body.length }
      : await readRequestBody(headers, body, isSigned(headers));
    const delivery: Delivery = {
      id,
      receivedAt,
      sentTo: source ? null : cleanText(slug, MAX_SLUG_LENGTH),
      headers: maskedHeadersJson(headers, sources),
      query: storedQuery(query, source, sources),
      body: read.bytes,
      bodySize: read.size,
    };

    let reason: RejectionReason = source ? "body_too_large" : "unknown_source";
    if (source && read.size <= MAX_BODY_BYTES) {
      const judgement = await judge({ headers, body: read.bytes, receivedAt }, source);
      if (judgement.authentic) return await accept(source, delivery, judgement.reading);
      reason = judgement.reason;
    }
    // From here the queue of rejections bounds these bytes, and the allowance is free for authentic ones.
    read.release?.();
    return await reject(source, delivery, headers, reason, readClaim(delivery, headers, source, sources));
  } catch (error) {
    observeNotStored(cleanText(slug, MAX_SLUG_LENGTH), error);
    return NOT_STORED;
  } finally {
    read?.release?.();
  }
}
