import { setImmediate as nextTurn } from "node:timers/promises";
import type { WebhookRequest } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import { type Finding, signatureFits } from "./evidence";
import { serializationsOf } from "./serializations";

/** Anyone can send a body to be explained, so the search is bounded. The likeliest candidates come first. */
const MAX_CANDIDATES = 4000;
const MAX_CANDIDATE_BYTES = 64 * 1024 * 1024;
const CANDIDATES_PER_TURN = 20;

const BYTE_ORDER_MARK = "\xef\xbb\xbf";
const FIX =
  "Something between the sender and Landfall rewrites bodies: a proxy, a gateway, or curl's -d in place of --data-binary. Make it pass the bytes unchanged, then redeliver or poll the job.";

/** Each undoes a change. The text is the bytes as Latin-1, so that decoding alters nothing. */
const WHITESPACE_CHANGES: [change: string, undo: (text: string) => string][] = [
  ["a line break was added at its end", (text) => text.replace(/\r?\n$/, "")],
  ["whitespace was added around it", (text) => text.trim()],
  ["its final line break was removed", (text) => `${text}\n`],
  ["its final line break was removed", (text) => `${text}\r\n`],
  ["its line ends were changed to CRLF", (text) => text.split("\r\n").join("\n")],
  ["its line ends were changed to LF", (text) => text.split("\n").join("\r\n")],
  ["a byte order mark was added", (text) => (text.startsWith(BYTE_ORDER_MARK) ? text.slice(3) : text)],
  ["its byte order mark was removed", (text) => BYTE_ORDER_MARK + text],
];

/** Looks for the body that was signed, among those that a proxy could have turned into this one. */
export async function explainChangedBody(request: WebhookRequest, source: Source): Promise<Finding | null> {
  const wasSigned = (body: Buffer) => signatureFits(source.provider, { ...request, body }, source);

  const bytes = request.body.toString("latin1");
  for (const [change, undo] of WHITESPACE_CHANGES) {
    const original = undo(bytes);
    if (original !== bytes && (await wasSigned(Buffer.from(original, "latin1")))) {
      return {
        code: "body_whitespace_changed",
        message: `The body changed after it was signed: ${change}.`,
        fix: FIX,
      };
    }
  }

  let tried = 0;
  let triedBytes = 0;
  for (const { text, layout } of serializationsOf(request.body)) {
    const original = Buffer.from(text);
    if (await wasSigned(original)) {
      return {
        code: "body_reserialized",
        message: `The body was parsed and written out again after it was signed: the signature fits the same JSON ${layout}.`,
        fix: FIX,
      };
    }
    triedBytes += original.length;
    if (++tried >= MAX_CANDIDATES || triedBytes > MAX_CANDIDATE_BYTES) break;
    if (tried % CANDIDATES_PER_TURN === 0) await nextTurn();
  }
  return null;
}
