import { hash } from "node:crypto";
import { NIL } from "uuid";
import { db } from "@/lib/db/client";
import { requestOf, type StoredDelivery } from "@/lib/deliveries/stored";
import { firstDeliveryIdAt } from "@/lib/ingest/delivery-id";
import { REJECTION_BUDGET } from "@/lib/ingest/limits";
import { readBody } from "@/lib/providers/read-body";
import { isClockFault } from "@/lib/providers/signing/clock";
import type { WebhookRequest } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";

/** The rejection budget bounds this search, and the same number bounds the unrecognized deliveries in it. */
function suspectsOf({ id }: Source, jobId: string, since: Date | undefined) {
  const from = since ? firstDeliveryIdAt(since) : NIL;
  // A sender may escape a slash, and may send an id as a number.
  const quoted = JSON.stringify(jobId);
  const spellings = [quoted, quoted.replaceAll("/", "\\/"), ...(/^\d+$/.test(jobId) ? [jobId] : [])];
  return db().$queryRaw<{ id: string }[]>`
    SELECT id FROM (
      SELECT rejected.* FROM (SELECT DISTINCT source_id FROM rejection_groups) AS place, LATERAL (
        SELECT id, source_id, job_id, body FROM deliveries
        WHERE source_id = place.source_id AND verdict = 'rejected' AND id >= ${from}::uuid
        ORDER BY id DESC LIMIT ${REJECTION_BUDGET.count}
      ) AS rejected
      UNION ALL (
        SELECT id, source_id, job_id, body FROM deliveries
        WHERE source_id = ${id} AND verdict = 'unrecognized' AND id >= ${from}::uuid
        ORDER BY id DESC LIMIT ${REJECTION_BUDGET.count})
    ) AS unread
    WHERE CASE WHEN source_id = ${id} AND job_id IS NOT NULL THEN false
      ELSE job_id = ${jobId} OR EXISTS (
        SELECT FROM unnest(${[...new Set(spellings)]}::text[]) AS spelling
        WHERE position(convert_to(spelling, 'UTF8') IN body) > 0) END
    ORDER BY source_id <> ${id}`;
}

function namesJob({ body, headers }: WebhookRequest, source: Source, jobId: string): boolean {
  const reading = readBody(source.provider, body, headers, source);
  const claimed = reading.ok ? reading.event.jobId : reading.jobId;
  if (claimed !== null) return claimed === jobId;
  // It was cut short or cannot be mapped, so any field that is named like an id will do.
  const idFields = body.toString().matchAll(/id"\s*:\s*(?:"([^"]*)"|(\d+))/gi);
  return Array.from(idFields, ([, text, digits]) => text?.replaceAll("\\/", "/") ?? digits).includes(jobId);
}

async function isSignedFor(request: WebhookRequest, source: Source): Promise<boolean> {
  const secrets = [...source.secrets, ...source.retiredSecrets];
  const verification = await source.provider.verify(request, { ...source, secrets });
  return verification.ok || isClockFault(verification.reason);
}

async function bodyHashesOf({ id }: Source, jobId: string): Promise<Set<string>> {
  const rows = await db().$queryRaw<{ digest: string }[]>`
    SELECT DISTINCT encode(sha256(body), 'hex') AS digest FROM deliveries
    WHERE source_id = ${id} AND job_id = ${jobId} AND body IS NOT NULL`;
  return new Set(rows.map(({ digest }) => digest));
}

/**
 * Finds the deliveries that hold a job's content without being filed under it: those sent to another source or
 * slug, and those whose id was not read. Ids are unique only within a source, so a delivery that went elsewhere
 * is the job's only if it has one of the job's bodies, or is signed with its source's secret.
 */
export async function findCopies(source: Source, jobId: string, since?: Date): Promise<string[]> {
  const suspects = await suspectsOf(source, jobId, since);
  if (suspects.length === 0) return [];
  const ownBodies = await bodyHashesOf(source, jobId);
  const copies: string[] = [];
  // One at a time, since each may take 10 MiB. Those at the job's own source come first, and add their bodies.
  for (const { id } of suspects) {
    const delivery = (await db().delivery.findUnique({ where: { id } })) as StoredDelivery | null;
    const request = delivery && requestOf(delivery);
    if (!request) continue;
    const digest = hash("sha256", request.body);
    const isCopy =
      ownBodies.has(digest) ||
      (namesJob(request, source, jobId) &&
        (delivery.sourceId === source.id || (await isSignedFor(request, source))));
    if (!isCopy) continue;
    copies.push(id);
    ownBodies.add(digest);
  }
  return copies;
}
