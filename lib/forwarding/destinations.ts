import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { noteNoChange, noteSettings, noteTargetName } from "@/lib/auth/audit-notes";
import { AppError } from "@/lib/common/errors";
import { db, Prisma } from "@/lib/db/client";
import { decrypt, encrypt } from "@/lib/db/encryption";
import type { Destination } from "@/lib/db/generated/client";
import { requireSource, slugsOf } from "@/lib/sources/cache";
import { testBody } from "./body";
import { shownUrl } from "./endpoint";
import { enteredUrl } from "./entered-url";
import { type ExtraHeaders, enteredHeaders } from "./extra-headers";
import { outageStart } from "./outage";
import { retryNow } from "./retry-now";
import type { Answer, DestinationChange, NewDestination } from "./schemas";
import { newSecret } from "./sign";
import { extraHeadersOf, sendTo, targetOf } from "./target";
import { removeSomeForwards } from "./tidy";
import { wakeSenders } from "./wake";
import { DOUBLE_CLICK, FORWARD_TYPES, MASK, NOTICE_TYPES, OUTCOME_TYPES } from "./words";

export async function requireDestination(id: number): Promise<Destination> {
  const destination = await db().destination.findFirst({ where: { id, deletedAt: null } });
  if (!destination) throw new AppError("not_found", "There is no such destination.");
  return destination;
}

/** Always written together, so that two edits at once cannot pair one's headers with the other's address. */
function endpointColumns(url: URL, headers: ExtraHeaders) {
  const headerNames = Object.keys(headers);
  const headersEncrypted = headerNames.length > 0 ? encrypt(JSON.stringify(headers)) : null;
  return { urlEncrypted: encrypt(url.href), shownUrl: shownUrl(url), headersEncrypted, headerNames };
}

async function sourceIdOf(slug: string): Promise<number> {
  try {
    return (await requireSource(slug)).id;
  } catch (error) {
    throw error instanceof AppError ? new AppError("invalid_request", `sources: ${error.message}`) : error;
  }
}

/** Both must let a forward through, so between them they can rule out every one. */
function requireSomeForward(events: string[], outcomes: string[]): void {
  const passing = [...NOTICE_TYPES, ...outcomes.map((outcome) => `job.${outcome}`)];
  if (outcomes.length === 0 || events.some((type) => passing.includes(type))) return;
  throw new AppError(
    "invalid_request",
    `outcomes: the destination would get nothing, since it is limited to ${outcomes.join(", ")} jobs and its events are ${events.join(", ")}`,
  );
}

async function settingColumns(change: DestinationChange, before?: Destination) {
  const { sources, outcomes, events, concurrency, paused } = change;
  requireSomeForward(events ?? before?.events ?? [...OUTCOME_TYPES], outcomes ?? before?.outcomes ?? []);
  return {
    sourceIds: sources && [...new Set(await Promise.all(sources.map(sourceIdOf)))],
    outcomes: outcomes && [...new Set(outcomes)],
    events: events && FORWARD_TYPES.filter((type) => events.includes(type)),
    concurrency,
    paused,
  };
}

async function settingsOf(destination: Destination) {
  const { name, shownUrl: url, urlEncrypted, sourceIds, outcomes, events, concurrency, paused } = destination;
  const sources = await slugsOf(sourceIds);
  const { username, password, search } = new URL(decrypt(urlEncrypted));
  const hiddenPartOfUrl = url.includes(MASK) ? [username, password, search] : null;
  const headers = destination.headersEncrypted && extraHeadersOf(destination);
  return { name, url, hiddenPartOfUrl, headers, sources, outcomes, events, concurrency, paused };
}

async function noteDestination(before: Destination | null, after: Destination | null): Promise<void> {
  noteSettings(before && (await settingsOf(before)), after && (await settingsOf(after)), [
    "hiddenPartOfUrl",
    "headers",
  ]);
}

export async function createDestination(input: NewDestination): Promise<Destination & { secret: string }> {
  const secret = newSecret();
  const url = enteredUrl(input.url);
  const columns = {
    name: input.name,
    ...endpointColumns(url, enteredHeaders(input.headers, url)),
    ...(await settingColumns(input)),
  };
  const created = await db().destination.create({ data: { ...columns, secretEncrypted: encrypt(secret) } });
  await noteDestination(null, created);
  return { ...created, secret };
}

/** Closes its circuit breaker and retries its forwards now. If it was failing, it counts as failing until it answers. */
async function resetBreaker(id: number, hasAnswered: boolean, change: Prisma.DestinationUpdateInput = {}) {
  await db().$transaction(async (client) => {
    const row = await client.destination.update({
      where: { id },
      data: { ...change, failures: 0, probeAt: null },
    });
    const firstFailedAt = hasAnswered ? null : outageStart(row);
    await client.destination.update({
      where: { id },
      data: { firstFailedAt, failingSince: firstFailedAt && new Date() },
    });
    await retryNow(client, id);
  });
  wakeSenders();
}

function changedEndpoint(before: Destination, change: DestinationChange) {
  if (change.url === undefined && change.headers === undefined) return undefined;
  const stored = { url: new URL(decrypt(before.urlEncrypted)), headers: extraHeadersOf(before) };
  const url = change.url === undefined ? stored.url : enteredUrl(change.url, stored.url.href);
  const headers = enteredHeaders(change.headers, url, stored);
  const isSame = url.href === stored.url.href && isDeepStrictEqual(headers, stored.headers);
  return isSame ? undefined : endpointColumns(url, headers);
}

export async function updateDestination(id: number, change: DestinationChange): Promise<Destination> {
  const before = await requireDestination(id);
  const endpoint = changedEndpoint(before, change);
  const data = { name: change.name, ...endpoint, ...(await settingColumns(change, before)) };
  if (endpoint || (before.paused && change.paused === false)) await resetBreaker(id, false, data);
  else await db().destination.update({ where: { id }, data });
  const after = await requireDestination(id);
  await noteDestination(before, after);
  return after;
}

/** A second rotation would end the secret that the app still uses, so a double click gets the first one's secret. */
export async function rotateSecret(
  id: number,
  overlapHours: number,
): Promise<Destination & { secret: string }> {
  await requireDestination(id);
  const overlap = Prisma.sql`nullif(${overlapHours}::float8, 0) * interval '1 hour'`;
  const rotated = await db().$executeRaw`
    UPDATE destinations SET secret_encrypted = ${encrypt(newSecret())},
      previous_secret_encrypted = CASE WHEN ${overlapHours > 0} THEN secret_encrypted END,
      rotated_at = now(), previous_secret_until = now()::timestamptz(3) + ${overlap}
    WHERE id = ${id} AND (rotated_at > now() - ${Prisma.raw(DOUBLE_CLICK)}
      AND previous_secret_until IS NOT DISTINCT FROM (rotated_at + ${overlap})::timestamptz(3)) IS NOT TRUE`;
  if (rotated === 0) noteNoChange();
  const destination = await requireDestination(id);
  return { ...destination, secret: decrypt(destination.secretEncrypted) };
}

/** Its forwards go with it: the newest now, and the rest in the background. */
export async function deleteDestination(id: number): Promise<void> {
  const destination = await requireDestination(id);
  await db().destination.update({ where: { id }, data: { deletedAt: new Date() } });
  noteTargetName(destination.name);
  await noteDestination(destination, null);
  await removeSomeForwards(id);
}

export async function testDestination(id: number): Promise<Answer> {
  const destination = await requireDestination(id);
  noteTargetName(destination.name);
  const message = {
    webhookId: `msg_test_${randomUUID().replaceAll("-", "")}`,
    text: testBody(),
    resend: false,
  };
  const { status, durationMs, error, reply } = await sendTo(targetOf(destination), message);
  if (error === null) await resetBreaker(id, true);
  else {
    await db().$executeRaw`
      UPDATE destinations SET failing_since = coalesce(failing_since, now()), last_error = ${error} WHERE id = ${id}`;
  }
  return { status, durationMs, error, reply };
}

export async function requireForward(destinationId: number, forwardId: string): Promise<void> {
  if ((await db().forward.count({ where: { destinationId, id: BigInt(forwardId) } })) === 0)
    throw new AppError("not_found", "There is no such forward.");
}
