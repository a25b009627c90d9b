import { cleanText } from "@/lib/common/text";
import type { Endpoint } from "./endpoint";
import { MASK } from "./words";

const KEPT_REPLY_LENGTH = 1024;
/** Masking something shorter wherever it stands would only garble the reply. */
const MIN_HIDDEN_LENGTH = 6;

const literal = (text: string) => text.replace(/\W/g, "\\$&");

/** The end of what was read may fall inside a secret. */
function withoutStartOf(secret: string, text: string): string {
  const start = secret.slice(0, MIN_HIDDEN_LENGTH);
  for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, at + 1)) {
    if (secret.startsWith(text.slice(at))) return text.slice(0, at) + MASK;
  }
  return text;
}

/** The start of a reply, without the secrets of the request that it may repeat. */
export function keptReply(body: Buffer, endpoint: Endpoint, signatures: string[]): string | null {
  if (body.length === 0) return null;
  let text = body.toString();
  for (const secret of [...signatures, ...endpoint.hidden]) {
    if (secret.length >= MIN_HIDDEN_LENGTH) text = withoutStartOf(secret, text.replaceAll(secret, MASK));
  }
  for (const [name, value] of Object.entries(endpoint.headers)) {
    if (value.length >= MIN_HIDDEN_LENGTH) continue;
    text = text.replace(new RegExp(`(${literal(name)}\\W{1,8})${literal(value)}`, "gi"), `$1${MASK}`);
  }
  return cleanText(text, KEPT_REPLY_LENGTH);
}
