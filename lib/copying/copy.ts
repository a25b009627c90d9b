import { Readable } from "node:stream";
import { db } from "@/lib/db/client";
import { MISSING } from "@/lib/files/missing";
import type { Store } from "@/lib/files/store";
import type { Link } from "@/lib/providers/types";
import { download } from "./download";
import type { DueFile } from "./due";
import { findInStore, type Kept, keep, requireWithinLimit, TooLarge } from "./keep";
import { CopyFailure, FAILURE_KINDS } from "./policy";

/** The likeliest first. A link is tried even past its expiry, which may be only Landfall's own guess. */
function linksOf({ output, source }: DueFile): (Link & { isExpired: boolean })[] {
  const { url, needsKey, expiresAt, alternate } = output;
  if (!url) return [];
  const own = { url, needsKey, isExpired: expiresAt !== null && Date.parse(expiresAt) < Date.now() };
  if (!alternate || (alternate.needsKey && !source.apiKey)) return [own];
  const other = { ...alternate, isExpired: false };
  return own.isExpired ? [other, own] : [own, other];
}

async function keepInline(store: Store, file: DueFile, lost: AbortSignal): Promise<Kept> {
  const [row] = await db().$queryRaw<{ base64: string | null }[]>`
    SELECT encode(inline, 'base64') AS base64 FROM files WHERE id = ${file.id}::uuid`;
  if (typeof row?.base64 !== "string")
    throw new CopyFailure(
      "expired",
      "The provider sent this result inside its reply, so there is no link to copy it from.",
    );
  return keep(store, file, { body: Readable.from([Buffer.from(row.base64, "base64")]) }, lost);
}

function asFailure(error: unknown): CopyFailure {
  if (error instanceof CopyFailure) return error;
  throw error;
}

/** Only the host's own refusal shows that the link is over. After an outage or a cut it may still work. */
function pastExpiry(failure: CopyFailure): CopyFailure {
  if (failure.kind === "refused") return failure;
  const kind = failure.kind === "passing" ? "dead_link" : "expired";
  return new CopyFailure(kind, `The link has expired. ${failure.message}`);
}

async function fetchInto(store: Store, file: DueFile, lost: AbortSignal): Promise<Kept> {
  requireWithinLimit(file.output.bytes);
  if (!file.output.url) return keepInline(store, file, lost);
  const failures: CopyFailure[] = [];
  for (const link of linksOf(file)) {
    try {
      return await keep(store, file, await download(file.source, link, lost), lost);
    } catch (error) {
      const failure = asFailure(error);
      // Another link to the same result would end the same way.
      if (failure.kind === "postponed" || failure instanceof TooLarge) throw failure;
      failures.push(link.isExpired ? pastExpiry(failure) : failure);
    }
  }
  throw failures.sort((a, b) => FAILURE_KINDS.indexOf(a.kind) - FAILURE_KINDS.indexOf(b.kind))[0];
}

/** One try at a file. It rejects only if the store or the database fails. */
export async function copy(store: Store, file: DueFile, lost: AbortSignal): Promise<Kept | CopyFailure> {
  const wasKept = file.sha256 !== null;
  const returned = wasKept && (await findInStore(store, file));
  if (returned) return returned;
  const fetched = await fetchInto(store, file, lost).catch(asFailure);
  if (!(fetched instanceof CopyFailure)) return fetched;
  if (wasKept) fetched.message = `${MISSING} ${fetched.message}`;
  else if (!lost.aborted) return (await findInStore(store, file)) ?? fetched;
  return fetched;
}
