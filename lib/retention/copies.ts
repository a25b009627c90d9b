import { hash } from "node:crypto";
import { NIL } from "uuid";
import { db, Prisma } from "@/lib/db/client";
import { deliveriesInOrder } from "@/lib/db/deliveries-in-order";
import type { JobKey } from "@/lib/db/job-keys";
import { requestOf, type StoredDelivery } from "@/lib/deliveries/stored";
import { firstDeliveryIdAt } from "@/lib/ingest/delivery-id";
import { REJECTION_BUDGET } from "@/lib/ingest/limits";
import { readBody } from "@/lib/providers/read-body";
import { isClockFault } from "@/lib/providers/signing/clock";
import type { WebhookRequest } from "@/lib/providers/types";
import { allSources } from "@/lib/sources/cache";
import type { Source } from "@/lib/sources/source";

interface Suspect {
  id: string;
  sourceId: number;
  verdict: string;
  /** The id that it is filed under. */
  jobId: string | null;
  /** The wanted words that are in its body. */
  words: string[];
}

/** As Postgres's `encode(bytes, 'escape')` spells it. */
const escaped = (text: string) =>
  Buffer.from(text)
    .toString("latin1")
    .replace(/[\\\x80-\xff]/g, (byte) => (byte === "\\" ? "\\\\" : `\\${byte.charCodeAt(0).toString(8)}`));

/** What stands between two quotation marks in a body that holds this id. A sender may escape a slash. */
function wordsFor(jobId: string): string[] {
  const longest = JSON.stringify(jobId)
    .split('"')
    .reduce((one, other) => (other.length > one.length ? other : one));
  return [...new Set([longest, longest.replaceAll("/", "\\/")])];
}

function commonStart(words: string[]): Buffer {
  const sorted = words.map((word) => Buffer.from(word)).sort(Buffer.compare);
  const [first = Buffer.alloc(0), last = first] = [sorted[0], sorted.at(-1)];
  const differsAt = first.findIndex((byte, at) => byte !== last[at]);
  return differsAt < 0 ? first : first.subarray(0, differsAt);
}

/**
 * Reads each body once, however many jobs are wanted: it is split into words, which are looked up in a hash.
 * The rejection budget bounds this search, and the same number bounds the unrecognized deliveries in it.
 */
function suspectsOf(jobs: JobKey[], since: Date | undefined): Promise<Suspect[]> {
  const unread = deliveriesInOrder({
    sourceId: Prisma.sql`place.source_id`,
    verdict: Prisma.sql`place.verdict`,
    where: Prisma.sql`id >= ${since ? firstDeliveryIdAt(since) : NIL}::uuid`,
    first: "newest",
  });
  const sourceIds = [...new Set(jobs.map(({ sourceId }) => sourceId))];
  const jobIds = jobs.map(({ jobId }) => jobId);
  const words = jobIds.flatMap(wordsFor);
  // A sender may send an id as a number.
  const hasNumbers = jobIds.some((jobId) => /^\d+$/.test(jobId));
  return db().$queryRaw<Suspect[]>`
    SELECT id, source_id AS "sourceId", verdict, job_id AS "jobId", words FROM (
      SELECT unread.id, source_id, verdict, job_id,
        CASE WHEN position(${commonStart(words)}::bytea IN body) = 0 THEN '{}' ELSE ARRAY(
          SELECT word FROM (
            SELECT unnest(string_to_array(encode(body, 'escape'), '"')
              || CASE WHEN ${hasNumbers} THEN regexp_split_to_array(encode(body, 'escape'), '[^0-9]+') END) AS word
          ) AS split WHERE word = ANY (${words.map(escaped)}::text[])) END AS words
      FROM (
        SELECT DISTINCT source_id, 'rejected' AS verdict FROM rejection_groups
        UNION ALL SELECT unnest(${sourceIds}::int[]), 'unrecognized'
      ) AS place, LATERAL (
        SELECT id, job_id, body ${unread} LIMIT ${REJECTION_BUDGET.count}
      ) AS unread
      WHERE body IS NOT NULL AND NOT (job_id IS NOT NULL AND source_id = ALL (${sourceIds}::int[]))
      OFFSET 0
    ) AS searched
    WHERE words <> '{}' OR job_id = ANY (${jobIds}::text[])`;
}

/** Pairs each suspect with the jobs that it may belong to. Those at a job's own source come first. */
function pairUp(suspects: Suspect[], jobs: JobKey[]): { suspect: Suspect; job: JobKey }[] {
  const named = new Map<string, JobKey[]>();
  for (const job of jobs) {
    for (const name of [job.jobId, ...wordsFor(job.jobId).map(escaped)])
      named.set(name, [...(named.get(name) ?? []), job]);
  }
  const pairs = suspects.flatMap((suspect) => {
    const candidates = [suspect.jobId ?? "", ...suspect.words].flatMap((name) => named.get(name) ?? []);
    return [...new Set(candidates)].map((job) => ({
      suspect,
      job,
      isOwn: job.sourceId === suspect.sourceId,
    }));
  });
  return [
    ...pairs.filter(({ suspect, isOwn }) => isOwn && suspect.jobId === null),
    ...pairs.filter(({ suspect, isOwn }) => !isOwn && suspect.verdict === "rejected"),
  ];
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

async function bodyHashesOf({ sourceId, jobId }: JobKey): Promise<Set<string>> {
  const rows = await db().$queryRaw<{ digest: string }[]>`
    SELECT DISTINCT encode(sha256(body), 'hex') AS digest FROM deliveries
    WHERE source_id = ${sourceId} AND job_id = ${jobId} AND body IS NOT NULL`;
  return new Set(rows.map(({ digest }) => digest));
}

/**
 * Finds the deliveries that hold these jobs' content without being filed under them: those sent to another source
 * or slug, and those whose id was not read. Ids are unique only within a source, so a delivery that went elsewhere
 * is a job's only if it has one of the job's bodies, or is signed with its source's secret.
 */
export async function findCopies(jobs: JobKey[], since?: Date): Promise<string[]> {
  const sources = await allSources();
  const bodiesOf = new Map<JobKey, Set<string>>();
  const copies = new Set<string>();
  // One at a time, since each may take 10 MiB. Each copy adds its body to its job's.
  for (const { suspect, job } of pairUp(await suspectsOf(jobs, since), jobs)) {
    // A source can be deleted, with its test jobs, while the erasure of one waits.
    const source = sources.find(({ id }) => id === job.sourceId);
    const delivery = (await db().delivery.findUnique({ where: { id: suspect.id } })) as StoredDelivery | null;
    const request = delivery && requestOf(delivery);
    if (!source || !request) continue;
    const ownBodies = bodiesOf.get(job) ?? (await bodyHashesOf(job));
    bodiesOf.set(job, ownBodies);
    const digest = hash("sha256", request.body);
    const isCopy =
      ownBodies.has(digest) ||
      (namesJob(request, source, job.jobId) &&
        (delivery.sourceId === source.id || (await isSignedFor(request, source))));
    if (!isCopy) continue;
    copies.add(suspect.id);
    ownBodies.add(digest);
  }
  return [...copies];
}
