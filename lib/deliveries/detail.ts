import { AppError } from "@/lib/common/errors";
import { webhookUrl } from "@/lib/common/settings";
import type { RejectionReason } from "@/lib/common/words";
import { db } from "@/lib/db/client";
import { outcomeOf } from "@/lib/ingest/arrival";
import { maskedHeadersJson } from "@/lib/ingest/credentials";
import { diagnose } from "@/lib/ingest/diagnosis/diagnose";
import { maskedQuery } from "@/lib/ingest/query";
import { readBody } from "@/lib/providers/read-body";
import type { ProviderSettings } from "@/lib/providers/types";
import { mergedSettings } from "@/lib/sources/apply-change";
import { allSources, freshSources } from "@/lib/sources/cache";
import type { Source } from "@/lib/sources/source";
import type { DeliveryDetail, ReadingView } from "./schemas";
import { requestOf, requireDelivery, type StoredDelivery, sourceToday, toRow } from "./stored";

async function hasNeverMatched(source: Source | null): Promise<boolean> {
  if (!source?.secretIds.length) return false;
  const where = { id: { in: source.secretIds }, lastMatchedAt: { not: null } };
  return (await db().sourceSecret.count({ where })) === 0;
}

export async function getDelivery(id: string): Promise<DeliveryDetail> {
  const delivery = await requireDelivery(id, "if rejected");
  const { headers, query, body: _, ...summary } = delivery;
  const sources = await (delivery.verdict === "rejected" ? freshSources() : allSources());
  const row = toRow(summary, sources);
  const slug = row.sentTo ?? row.source ?? "";
  const source = sourceToday(delivery, sources) ?? null;
  const request = requestOf(delivery);
  // One that came to an unknown slug was given that reason, whatever its size.
  const isCut = source && request && request.body.length < delivery.bodySize;
  const reason = isCut ? "body_too_large" : (row.reason as RejectionReason);
  return {
    ...row,
    url: webhookUrl(encodeURIComponent(slug)),
    // Again, because either may hold a secret that was entered only after the request was stored.
    query: query && maskedQuery(query, sources),
    headers: JSON.parse(maskedHeadersJson(JSON.parse(headers), sources)),
    diagnosis:
      request &&
      (await diagnose({
        request,
        reason,
        slug,
        source,
        sources,
        neverMatched: await hasNeverMatched(source),
      })),
  };
}

export function requireRequest(delivery: StoredDelivery) {
  const request = requestOf(delivery);
  if (!request) throw new AppError("not_found", "This delivery's body has been removed.");
  return request;
}

/** How a delivery's body reads today, with `settings` laid over its source's. Nothing is stored. */
export async function readDelivery(id: string, settings: ProviderSettings = {}): Promise<ReadingView> {
  const delivery = await requireDelivery(id);
  const { body, headers } = requireRequest(delivery);
  const source = sourceToday(delivery, await allSources());
  if (!source) throw new AppError("conflict", "This delivery has no source that could read it.");

  const reading = readBody(source.provider, body, headers, {
    ...source,
    settings: mergedSettings(source, settings),
  });
  if (!reading.ok)
    return { reason: reading.reason, jobId: reading.jobId, rawEvent: reading.rawEvent, event: null };
  const { jobId, rawEvent, occurredAt, model, outputs, error, costUsd } = reading.event;
  return {
    reason: null,
    jobId,
    rawEvent,
    event: {
      outcome: outcomeOf(reading.event, source),
      occurredAt: occurredAt?.toISOString() ?? null,
      model,
      outputs: outputs.length,
      error: error?.message ?? null,
      costUsd,
    },
  };
}
