import { AppError } from "@/lib/common/errors";
import { db, Prisma } from "@/lib/db/client";
import { filePath } from "@/lib/files/link";
import type { ShownOutput } from "@/lib/files/schemas";
import { FILES_OF_JOB, type FileOfJob } from "@/lib/files/shown-outputs";
import { OWN_HEADERS } from "@/lib/http/client";
import { wholeBody } from "./body";
import { requireDestination } from "./destinations";
import { maskedHeaders } from "./extra-headers";
import { JOB_REVISION } from "./revision";
import type { SentRequest } from "./schemas";
import { CONTENT_TYPE, RESEND_HEADER, webhookIdOf } from "./sign";

interface Row {
  uid: string;
  sourceId: number;
  jobId: string;
  eventKey: string;
  erased: boolean;
  revision: number | null;
  files: FileOfJob[] | null;
  number: number | null;
  resend: boolean | null;
  url: string | null;
  hiddenHeaders: string | null;
  signedAt: number | null;
  signature: string | null;
  head: string | null;
  rawSha256: string | null;
}

async function readAttempt(destinationId: number, forwardId: string, number?: number): Promise<Row> {
  const [row] = await db().$queryRaw<Row[]>`
    SELECT (SELECT uid::text FROM installation), forward.source_id AS "sourceId", forward.job_id AS "jobId",
      forward.event_key AS "eventKey", job.erased_at IS NOT NULL AS erased,
      ${Prisma.raw(JOB_REVISION)} AS revision, ${Prisma.raw(FILES_OF_JOB)} AS files,
      attempt.number, attempt.resend, attempt.url, attempt.hidden_headers AS "hiddenHeaders",
      attempt.signed_at::float8 AS "signedAt", attempt.signature,
      holder.head, encode(holder.raw_sha256, 'hex') AS "rawSha256"
    FROM forwards AS forward
    LEFT JOIN jobs AS job ON (job.source_id, job.job_id) = (forward.source_id, forward.job_id)
    LEFT JOIN forward_attempts AS attempt ON (attempt.destination_id, attempt.forward_id, attempt.number)
      = (forward.destination_id, forward.id, coalesce(${number ?? null}::int, forward.attempts))
    LEFT JOIN forward_attempts AS holder ON (holder.destination_id, holder.forward_id, holder.number)
      = (forward.destination_id, forward.id, attempt.head_in)
    WHERE forward.destination_id = ${destinationId} AND forward.id = ${forwardId}::bigint`;
  if (!row) throw new AppError("not_found", "There is no such forward.");
  if (number && !row.number) throw new AppError("not_found", `This forward has had no attempt ${number}.`);
  return row;
}

/** Found by its hash, since the job's outcome or receipt may be another by now. */
async function findProviderBody({ sourceId, jobId, rawSha256 }: Row): Promise<Buffer | undefined> {
  const [found] = await db().$queryRaw<{ body: string }[]>`
    SELECT encode(candidate.body, 'base64') AS body FROM events AS event, LATERAL (
      SELECT event.poll_body AS body
      UNION ALL SELECT body FROM deliveries WHERE id = event.delivery_id
      UNION ALL SELECT body FROM replaced_receipts WHERE (source_id, dedupe_key) = (event.source_id, event.dedupe_key)
      OFFSET 0
    ) AS candidate
    WHERE event.source_id = ${sourceId} AND event.job_id = ${jobId} AND event.outcome <> 'pending'
      AND sha256(candidate.body) = decode(${rawSha256}, 'hex')
    LIMIT 1`;
  return found && Buffer.from(found.body, "base64");
}

async function bodyOf(row: Row): Promise<string | null> {
  if (row.erased || row.head === null) return null;
  if (row.rawSha256 === null) return wholeBody(row.head, undefined);
  const providerBody = await findProviderBody(row);
  return providerBody ? wholeBody(row.head, providerBody) : null;
}

function headersOf(row: Row, url: string, signature: string, body: string | null): Record<string, string> {
  return {
    host: new URL(url).host,
    ...OWN_HEADERS,
    ...maskedHeaders(row.hiddenHeaders?.split(",") ?? []),
    "webhook-id": webhookIdOf(row.uid, row.sourceId, row.eventKey),
    "webhook-timestamp": String(row.signedAt),
    "webhook-signature": signature,
    ...CONTENT_TYPE,
    ...(row.resend && RESEND_HEADER),
    ...(body !== null && { "content-length": String(Buffer.byteLength(body)) }),
  };
}

/** What the body says that is no longer so. */
function changesSince(head: string, { revision, files }: Row) {
  const sent: { revision: number; outputs: ShownOutput[] } = JSON.parse(wholeBody(head, undefined)).data;
  const working = new Set(files?.filter(({ state }) => state !== "removed").map(filePath));
  const links = sent.outputs.flatMap(({ file }) => (file ? new URL(file.url).pathname : []));
  return {
    jobChanged: sent.revision !== revision,
    endedLinks: links.filter((link) => !working.has(link)).length,
  };
}

const UNCHANGED = { jobChanged: false, endedLinks: 0 };

/** The request of one attempt, by default the last, put together from what was recorded then. */
export async function sentRequest(
  destinationId: number,
  forwardId: string,
  number?: number,
): Promise<SentRequest> {
  await requireDestination(destinationId);
  const row = await readAttempt(destinationId, forwardId, number);
  const { number: attempt, url, signature, signedAt, head, erased } = row;
  if (url === null || signature === null || signedAt === null) {
    const unavailable = attempt === null ? "not_attempted" : url === null ? "not_recorded" : "not_sent";
    return { attempt, url, headers: null, signedAt: null, body: null, unavailable, ...UNCHANGED };
  }
  const body = await bodyOf(row);
  const removal = erased ? "erased" : "pruned";
  return {
    attempt,
    url,
    headers: headersOf(row, url, signature, body),
    signedAt: new Date(signedAt * 1000).toISOString(),
    body,
    unavailable: body === null ? removal : null,
    ...(body && head ? changesSince(head, row) : UNCHANGED),
  };
}
