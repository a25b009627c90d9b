import { db } from "@/lib/db/client";
import { readBody } from "@/lib/providers/read-body";
import type { Source } from "@/lib/sources/source";
import type { Expectation } from "./expect";

/**
 * The kind of a job that is known only from a rejected delivery. The body is not trusted, and need not
 * be: a kind only picks one of the provider's own routes, and the first real event overrules it.
 */
async function claimedKind(source: Source, jobId: string): Promise<string | null> {
  const [delivery] = await db().$queryRaw<{ body: Uint8Array | null; headers: string }[]>`
    SELECT body, headers FROM deliveries
    WHERE source_id = ${source.id} AND job_id = ${jobId}
      AND NOT EXISTS (SELECT FROM jobs WHERE source_id = ${source.id} AND job_id = ${jobId} AND kind IS NOT NULL)
    ORDER BY id DESC LIMIT 1`;
  if (!delivery?.body) return null;
  const reading = readBody(source.provider, Buffer.from(delivery.body), JSON.parse(delivery.headers), source);
  return reading.ok ? reading.event.kind : null;
}

/** Adds what Landfall can tell of a job that someone has named by its id. */
export async function identify(job: Expectation): Promise<Expectation> {
  return { ...job, kind: job.kind ?? (await claimedKind(job.source, job.jobId)) };
}
