import { randomUUID } from "node:crypto";
import { AppError } from "@/lib/common/errors";
import { db, type Prisma } from "@/lib/db/client";
import { encrypt } from "@/lib/db/encryption";
import type { Destination } from "@/lib/db/generated/client";
import { requireSource } from "@/lib/sources/cache";
import { testBody } from "./body";
import { checkUrl, shownUrl } from "./endpoint";
import type { Answer, DestinationChange, NewDestination } from "./schemas";
import { newSecret } from "./sign";
import { sendTo, targetOf } from "./target";
import { removeSomeForwards } from "./tidy";
import { wakeSenders } from "./wake";

export async function requireDestination(id: number): Promise<Destination> {
  const destination = await db().destination.findFirst({ where: { id, deletedAt: null } });
  if (!destination) throw new AppError("not_found", "There is no such destination.");
  return destination;
}

function urlColumns(text: string) {
  const url = checkUrl(text);
  return { urlEncrypted: encrypt(url.href), shownUrl: shownUrl(url) };
}

async function sourceIdOf(slug: string): Promise<number> {
  try {
    return (await requireSource(slug)).id;
  } catch (error) {
    throw error instanceof AppError ? new AppError("invalid_request", `sources: ${error.message}`) : error;
  }
}

async function settingColumns({ sources, outcomes, concurrency, paused }: DestinationChange) {
  return {
    sourceIds: sources && [...new Set(await Promise.all(sources.map(sourceIdOf)))],
    outcomes: outcomes && [...new Set(outcomes)],
    concurrency,
    paused,
  };
}

export async function createDestination(input: NewDestination): Promise<Destination & { secret: string }> {
  const secret = newSecret();
  const columns = { name: input.name, ...urlColumns(input.url), ...(await settingColumns(input)) };
  return {
    ...(await db().destination.create({ data: { ...columns, secretEncrypted: encrypt(secret) } })),
    secret,
  };
}

/** Someone has mended the destination, or shown that it works: its backlog goes now, with three days ahead of it. */
async function revive(id: number, change: Prisma.DestinationUpdateInput = {}): Promise<void> {
  await db().$transaction([
    db().destination.update({
      where: { id },
      data: { ...change, failures: 0, failingSince: null, probeAt: null },
    }),
    db().$executeRaw`
      UPDATE forwards SET due_at = least(due_at, greatest(now(), not_before)), early_retries = 0, failing_since = NULL
      WHERE destination_id = ${id} AND state = 'retrying'`,
  ]);
  wakeSenders();
}

export async function updateDestination(id: number, change: DestinationChange): Promise<Destination> {
  const before = await requireDestination(id);
  // A script that sends back what it read means no change, and must not lose the hidden parts.
  const url = change.url === undefined || change.url === before.shownUrl ? undefined : urlColumns(change.url);
  const data = { name: change.name, ...url, ...(await settingColumns(change)) };
  if (url || (before.paused && change.paused === false)) await revive(id, data);
  else await db().destination.update({ where: { id }, data });
  return requireDestination(id);
}

export async function rotateSecret(
  id: number,
  overlapHours: number,
): Promise<Destination & { secret: string }> {
  await requireDestination(id);
  const secret = newSecret();
  await db().$executeRaw`
    UPDATE destinations SET secret_encrypted = ${encrypt(secret)},
      previous_secret_encrypted = CASE WHEN ${overlapHours > 0} THEN secret_encrypted END,
      previous_secret_until = now() + nullif(${overlapHours}::float8, 0) * interval '1 hour'
    WHERE id = ${id}`;
  return { ...(await requireDestination(id)), secret };
}

/** Its forwards go with it: the newest now, and the rest in the background. */
export async function deleteDestination(id: number): Promise<void> {
  await requireDestination(id);
  await db().destination.update({ where: { id }, data: { deletedAt: new Date() } });
  await removeSomeForwards(id);
}

export async function testDestination(id: number): Promise<Answer> {
  const target = targetOf(await requireDestination(id));
  const message = {
    webhookId: `msg_test_${randomUUID().replaceAll("-", "")}`,
    text: testBody(),
    resend: false,
  };
  const { status, durationMs, error, reply } = await sendTo(target, message);
  if (error === null) await revive(id);
  return { status, durationMs, error, reply };
}
