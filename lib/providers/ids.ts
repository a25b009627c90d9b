import { createHash } from "node:crypto";

const MAX_ID_BYTES = 512;

// Lone surrogates and undecodable bytes all turn into U+FFFD, which would merge different ids.
const UNUSABLE_CHARACTER = /[\p{Cc}\p{Cs}\uFFFD]/u;

/** Whether this can be a job's key, and one segment of a URL. */
export function isValidJobId(id: unknown): id is string {
  return (
    typeof id === "string" &&
    id.length <= MAX_ID_BYTES &&
    id.trim() !== "" &&
    id !== "." &&
    id !== ".." &&
    !UNUSABLE_CHARACTER.test(id) &&
    Buffer.byteLength(id) <= MAX_ID_BYTES
  );
}

/** Short and free of `#` and `@`, so that a key can be split in only one way. */
function keyPart(text: string): string {
  return /^[\w.:-]{1,100}$/.test(text)
    ? text
    : `~${createHash("sha256").update(text, "utf16le").digest("hex")}`;
}

export function terminalKey(jobId: string, status: string): string {
  return `${jobId}#${keyPart(status)}`;
}

export function progressKey(jobId: string, messageId: string): string {
  return `${jobId}#@${keyPart(messageId)}`;
}
