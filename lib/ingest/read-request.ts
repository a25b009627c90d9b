import { setTimeout as delay } from "node:timers/promises";
import { processWide } from "@/lib/common/process-wide";
import type { HeaderMap } from "@/lib/providers/types";
import { BodyAllowance, type Share } from "./body-allowance";
import { MAX_BODY_BYTES, OVERSIZE_KEPT_BYTES } from "./limits";

/** A request's unread body, as a door provides it. Only one of the two is called. */
export interface IncomingBody {
  whole(): Promise<Buffer>;
  chunks(): AsyncIterator<Uint8Array>;
}

export interface ReadBody {
  /** Only the first bytes, when `size` is over the limit. */
  bytes: Buffer;
  size: number;
  /** Call once the bytes are no longer held. */
  release?(): void;
}

/** No more than the socket buffers anyway, so a body this small needs no allowance. */
const SMALL_BODY_BYTES = 64 * 1024;
const FIRST_BYTES_WAIT_MS = 500;
const MAX_DISCARDED_BYTES = 10 * MAX_BODY_BYTES;
const MAX_RECORDED_SIZE = 2 ** 31 - 1;

const allowances = processWide("body-allowances", () => ({
  signed: new BodyAllowance(6 * MAX_BODY_BYTES),
  unsigned: new BodyAllowance(2 * MAX_BODY_BYTES),
}));

/** Closing a socket on a sender that is still writing would hide our answer from it. */
async function discardRest(chunks: AsyncIterator<Uint8Array>): Promise<void> {
  try {
    for (let discarded = 0; discarded < MAX_DISCARDED_BYTES; ) {
      const { done, value } = await chunks.next();
      if (done) return;
      discarded += value.length;
    }
    await chunks.return?.();
  } catch {
    // The sender has hung up, which ends it just as well.
  }
}

function oversize(parts: Uint8Array[], size: number): ReadBody {
  const read = parts.reduce((total, part) => total + part.length, 0);
  return {
    bytes: Buffer.concat(parts, Math.min(read, OVERSIZE_KEPT_BYTES)),
    size: Math.min(size, MAX_RECORDED_SIZE),
  };
}

async function readDeclaredOversize(chunks: AsyncIterator<Uint8Array>, size: number): Promise<ReadBody> {
  const first = await Promise.race([chunks.next(), delay(FIRST_BYTES_WAIT_MS)]);
  void discardRest(chunks);
  return oversize(first && !first.done ? [first.value] : [], size);
}

async function readCounting(
  chunks: AsyncIterator<Uint8Array>,
  allowance: BodyAllowance,
  expectedSize: number,
): Promise<ReadBody> {
  const parts: Uint8Array[] = [];
  let size = 0;
  let abandoned = false;
  let share: Share | undefined;

  /** Whether the body ended within the limit. */
  async function readUpTo(limit: number): Promise<boolean> {
    while (size <= limit && !abandoned) {
      const { done, value } = await chunks.next();
      if (done) return true;
      parts.push(value);
      size += value.length;
    }
    return false;
  }

  try {
    if (await readUpTo(SMALL_BODY_BYTES)) return { bytes: Buffer.concat(parts, size), size };
    share = await allowance.take(expectedSize);
    const ended = await Promise.race([readUpTo(MAX_BODY_BYTES), share.revoked]);
    share.keep();
    if (ended) return { bytes: Buffer.concat(parts, size), size, release: share.release };
    share.release();
    void discardRest(chunks);
    return oversize(parts, size);
  } catch (error) {
    abandoned = true;
    parts.length = 0;
    share?.release();
    void discardRest(chunks);
    throw error;
  }
}

/** Reads a body in bounded memory. Unsigned requests have an allowance of their own to use up. */
export async function readRequestBody(
  headers: HeaderMap,
  body: IncomingBody,
  signed: boolean,
): Promise<ReadBody> {
  const declared = Number(headers["content-length"]);
  if (declared <= SMALL_BODY_BYTES) return { bytes: await body.whole(), size: declared };
  if (declared > MAX_BODY_BYTES) return readDeclaredOversize(body.chunks(), declared);
  return readCounting(
    body.chunks(),
    signed ? allowances.signed : allowances.unsigned,
    declared || MAX_BODY_BYTES,
  );
}
