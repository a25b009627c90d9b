import { Prisma, type Queryable } from "@/lib/db/client";

/** Now, unless the app's Retry-After names a later time. */
const SOONEST = Prisma.sql`greatest(now(), not_before)`;

/**
 * Ends the backoff of a destination's retrying forwards. With `failingSince` it picks those that began to fail at or
 * after that time. Without, it picks them all, and each gets its full time again before it is dead.
 */
export async function retryNow(client: Queryable, destinationId: number, failingSince?: Date): Promise<void> {
  const isPicked = failingSince
    ? Prisma.sql`due_at > now() AND due_at > ${SOONEST} AND failing_since >= ${failingSince}`
    : Prisma.sql`true`;
  await client.$executeRaw`
    UPDATE forwards SET due_at = least(due_at, ${SOONEST}),
      failing_since = CASE WHEN ${failingSince !== undefined} THEN failing_since END
    WHERE destination_id = ${destinationId} AND state = 'retrying' AND ${isPicked}`;
}
