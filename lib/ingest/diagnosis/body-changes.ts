import type { WebhookRequest } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import { type Finding, signatureFits } from "./evidence";

export const MAX_REFORMATTED_BYTES = 1024 * 1024;
/** Indenting a deeply nested body makes it grow with the square of its depth. */
const MAX_LAYOUT_LENGTH = 4 * MAX_REFORMATTED_BYTES;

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

const LAYOUTS = [
  { name: "in compact form", colon: ":", comma: ",", indent: "" },
  { name: "on one line with spaces", colon: ": ", comma: ", ", indent: "" },
  { name: "indented by two spaces", colon: ": ", comma: ",", indent: "  " },
  { name: "indented by four spaces", colon: ": ", comma: ",", indent: "    " },
  { name: "indented by tabs", colon: ": ", comma: ",", indent: "\t" },
];

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]:,]|[^\s{}[\]:,"]+/g;
const isOpening = (token?: string) => token === "{" || token === "[";
const isClosing = (token?: string) => token === "}" || token === "]";

function layOut(tokens: string[], { colon, comma, indent }: (typeof LAYOUTS)[number]): string | null {
  let text = "";
  let depth = 0;
  let previous: string | undefined;
  for (const token of tokens) {
    if (isClosing(token)) depth--;
    const startsLine = previous === "," || isOpening(previous) !== isClosing(token);
    if (indent && startsLine) text += `\n${indent.repeat(depth)}`;
    text += token === ":" ? colon : token === "," ? comma : token;
    if (text.length > MAX_LAYOUT_LENGTH) return null;
    if (isOpening(token)) depth++;
    previous = token;
  }
  return text;
}

/** The tokens as they came, and with strings and numbers spelled as common serializers spell them. */
function spellings(text: string): string[][] {
  const tokens = text.match(TOKEN) ?? [];
  const plain = tokens.map((token) => (/^["\d-]/.test(token) ? JSON.stringify(JSON.parse(token)) : token));
  const escaped = plain.map((token) =>
    token.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
  return [tokens, plain, escaped].filter(
    (spelling, index, all) => index === 0 || spelling.some((token, at) => token !== all[index - 1]?.[at]),
  );
}

function jsonText(body: Buffer): string | null {
  if (body.length > MAX_REFORMATTED_BYTES) return null;
  const text = new TextDecoder().decode(body);
  try {
    JSON.parse(text);
    return text;
  } catch {
    return null;
  }
}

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

  const text = jsonText(request.body);
  for (const tokens of text === null ? [] : spellings(text)) {
    for (const layout of LAYOUTS) {
      const original = layOut(tokens, layout);
      if (original === null) continue;
      if ((await wasSigned(Buffer.from(original))) || (await wasSigned(Buffer.from(`${original}\n`)))) {
        return {
          code: "body_reserialized",
          message: `The body was parsed and written out again after it was signed: the signature fits the same JSON ${layout.name}.`,
          fix: FIX,
        };
      }
    }
  }
  return null;
}
