import { Prisma, type Queryable } from "@/lib/db/client";
import { type JobKey, keyRows, lockJobs } from "@/lib/db/job-keys";
import { removeFilesOf } from "@/lib/files/remove";
import { removeSentBodies } from "./prune-sent";

const WORDS_OF_A_JOB = Object.entries({
  redeliveries: "message",
  bulk_items: "message",
  polls: "last_error",
});

/** A rejected delivery is nothing without its body, so it goes whole. Deleting one takes the budget's lock. */
export async function eraseUnreadDeliveries(client: Queryable, ids: string[]): Promise<number> {
  const id = { in: ids };
  const data = { body: null, headers: "{}", query: null };
  const emptied = await client.delivery.updateMany({ where: { id, verdict: "unrecognized" }, data });
  const deleted = await client.delivery.deleteMany({ where: { id, verdict: "rejected" } });
  return emptied.count + deleted.count;
}

/** An event's own delivery or poll reply stays while a forward of that event is undelivered. */
async function eraseBodies(client: Queryable, jobs: JobKey[]): Promise<void> {
  await client.$executeRaw`
    UPDATE deliveries SET body = NULL, headers = '{}', query = NULL FROM ${keyRows(jobs)} AS wanted
    WHERE (deliveries.source_id, deliveries.job_id) = (wanted.source_id, wanted.job_id) AND verdict <> 'rejected'
      AND (body IS NOT NULL OR headers <> '{}' OR query IS NOT NULL)
      AND id <> ALL (ARRAY(
        SELECT delivery_id FROM undelivered_forwards AS forward, LATERAL (
          SELECT delivery_id FROM events WHERE (source_id, dedupe_key) = (forward.source_id, forward.event_key) LIMIT 1
        ) AS event
        WHERE (forward.source_id, forward.job_id) = (wanted.source_id, wanted.job_id) AND delivery_id IS NOT NULL))`;
  await client.$executeRaw`
    UPDATE events SET poll_body = NULL FROM ${keyRows(jobs)} AS wanted
    WHERE (events.source_id, events.job_id) = (wanted.source_id, wanted.job_id) AND num_nulls(poll_body) = 0
      AND (dedupe_key = ANY (ARRAY(
        SELECT event_key FROM undelivered_forwards WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id)))) IS NOT TRUE`;
}

/** What the provider and the user's app have said of the jobs, which can quote them. */
async function eraseWords(client: Queryable, jobs: JobKey[]): Promise<void> {
  // A source's latest failure does not say which job it was about, so any from a job's time may be its own.
  await client.$executeRaw`
    UPDATE api_budgets SET problem_message = 'This message was removed when a job was erased.'
    WHERE problem NOT IN ('unauthorized', 'rate_limited') AND problem_at >= (
      SELECT min((SELECT created_at FROM jobs WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id)))
      FROM ${keyRows(jobs)} AS wanted WHERE wanted.source_id = api_budgets.source_id)`;
  await client.$executeRaw`
    UPDATE forward_attempts SET reply = NULL FROM ${keyRows(jobs)} AS wanted, LATERAL (
      SELECT destination_id, id FROM forwards WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id) OFFSET 0
    ) AS forward
    WHERE (forward_attempts.destination_id, forward_id) = (forward.destination_id, forward.id) AND reply IS NOT NULL`;
  for (const [table, column] of WORDS_OF_A_JOB) {
    await client.$executeRaw`
      UPDATE ${Prisma.raw(table)} AS said SET ${Prisma.raw(column)} = NULL FROM ${keyRows(jobs)} AS wanted
      WHERE (said.source_id, said.job_id) = (wanted.source_id, wanted.job_id) AND ${Prisma.raw(column)} IS NOT NULL`;
  }
}

/** Erases all but what undelivered forwards will read, and returns the jobs for which that is anything. */
export async function eraseContent(client: Queryable, jobs: JobKey[]): Promise<{ waiting: JobKey[] }> {
  await lockJobs(client, jobs);
  const standings = await client.$queryRaw<(JobKey & { isAwaited: boolean })[]>`
    SELECT source_id AS "sourceId", job_id AS "jobId", (
      SELECT true FROM undelivered_forwards WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id) LIMIT 1
    ) IS TRUE AS "isAwaited" FROM ${keyRows(jobs)} AS wanted`;
  const free = standings.filter(({ isAwaited }) => !isAwaited);
  await eraseBodies(client, jobs);
  await client.$executeRaw(removeSentBodies(keyRows(jobs)));
  await eraseWords(client, jobs);
  // While url_metadata is null, the next delivery's query would label the job again.
  await client.$executeRaw`
    UPDATE jobs SET outputs = NULL, error = NULL, metadata = NULL, url_metadata = '{}', prompt = NULL
    FROM ${keyRows(free)} AS wanted WHERE (jobs.source_id, jobs.job_id) = (wanted.source_id, wanted.job_id)
      AND (num_nonnulls(outputs, error, metadata, prompt) > 0 OR url_metadata IS DISTINCT FROM '{}')`;
  await removeFilesOf(client, free);
  return { waiting: standings.filter(({ isAwaited }) => isAwaited) };
}
