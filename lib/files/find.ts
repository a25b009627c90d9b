import { timingSafeEqual } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { AppError } from "@/lib/common/errors";
import type { FileState } from "@/lib/common/words";
import { db } from "@/lib/db/client";
import { filePath, idInPath } from "./link";

/** Within the half minute that proxies and clients commonly wait for an answer. */
const WAIT_MS = 20_000;
const LONGEST_GAP_MS = 500;
export const RETRY_AFTER_SECONDS = 5;

export interface LinkedFile extends Record<"id" | "key" | "secret" | "sha256" | "contentType", string> {
  state: FileState;
  bytes: number;
  /** It needed the provider's key and is no media, so its link alone is not enough. */
  isPrivate: boolean;
  /** Null if no later try is due. */
  dueInMs: number | null;
}

/** The file that a link leads to. */
export async function fileAt(path: string): Promise<LinkedFile> {
  const id = idInPath(path);
  const [file] = id
    ? await db().$queryRaw<LinkedFile[]>`
        SELECT id, key, secret, state, sha256, bytes::float8, content_type AS "contentType",
          output @> '{"needsKey": true, "kind": "file"}' AS "isPrivate",
          date_part('epoch', due_at - now()) * 1000 AS "dueInMs"
        FROM files WHERE id = ${id}::uuid`
    : [];
  const [given, right] = [Buffer.from(path), Buffer.from(file ? filePath(file) : "")];
  if (file && given.length === right.length && timingSafeEqual(given, right)) return file;
  throw new AppError("not_found", "There is no file at this link.");
}

/** An app takes a 410 as final, so a lost file that is still being tried does not get one. */
const mayYetBeKept = ({ state, dueInMs }: LinkedFile) =>
  state === "waiting" || (state === "failed" && dueInMs !== null);

/** Waits a while for a copy that is under way, on whichever instance. */
export async function whenKept(first: LinkedFile, isWanted: () => boolean): Promise<LinkedFile> {
  const endsAt = performance.now() + WAIT_MS;
  let file = first;
  for (let gapMs = 20; mayYetBeKept(file); gapMs = Math.min(gapMs * 1.5, LONGEST_GAP_MS)) {
    const dueInMs = Math.max(file.dueInMs ?? 0, 0);
    if (file.state === "failed" || performance.now() + dueInMs > endsAt || !isWanted()) {
      const seconds = Math.max(RETRY_AFTER_SECONDS, Math.ceil(dueInMs / 1000));
      throw new AppError("unavailable", "This file has not been copied yet. Try again later.", seconds);
    }
    await sleep(gapMs);
    file = await fileAt(filePath(file));
  }
  if (file.state === "failed") throw new AppError("gone", "This file could not be copied from the provider.");
  if (file.state === "removed") throw new AppError("gone", "This file has been removed.");
  return file;
}
