import { Prisma } from "@/lib/db/client";

export const MISSING = "Landfall's copy is missing from the store.";

/** Has these files looked for in the store again, and failing that copied anew. */
export const markMissing = (ids: string[]) => Prisma.sql`
  UPDATE files SET state = 'waiting', kept_at = NULL, due_at = NULL, failures = 0, dead_ends = 0, error = ${MISSING},
    queued_at = now(), deadline = greatest(deadline, now() + interval '1 day')
  WHERE id = ANY (${ids}::uuid[]) AND state IN ('kept', 'failed')`;
