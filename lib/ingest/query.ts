import { unescape as percentDecode } from "node:querystring";
import { cleanText } from "@/lib/common/text";
import type { Source } from "@/lib/sources/source";
import { isCredentialParameter, knownSecrets, withoutSecrets } from "./credentials";
import { MAX_QUERY_BYTES, MAX_QUERY_PARAMETERS } from "./limits";
import { MASK } from "./mask";

/** Node reads a request's target as Latin-1, one character to a byte. */
const UNESCAPED_BYTE = /[^!-~]|#/g;
const NEEDS_DECODING = /[%+]/;
/** As in `POST /jobs`. */
const MAX_MODEL_LENGTH = 200;

/** What follows the `?` of a request's target, in printable ASCII. */
export function queryOfTarget(target = ""): string {
  const at = target.indexOf("?");
  if (at < 0) return "";
  const escaped = (byte: string) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  return target.slice(at + 1).replace(UNESCAPED_BYTE, escaped);
}

/** A broken escape stays as it was written. */
function decoded(text: string): string {
  if (!NEEDS_DECODING.test(text)) return text;
  return cleanText(percentDecode(text.replaceAll("+", " ")), text.length).trim();
}

function nameAndValue(parameter: string): [string, string] {
  const at = parameter.indexOf("=");
  return at < 0 ? [parameter, ""] : [parameter.slice(0, at), parameter.slice(at + 1)];
}

/** People leave the `+` of a Base64 secret unescaped as often as not. */
function holdsEscapedSecret(text: string, secrets: string[]): boolean {
  if (!NEEDS_DECODING.test(text)) return false;
  const spellings = [percentDecode(text), decoded(text)];
  return secrets.some((secret) => spellings.some((spelling) => spelling.includes(secret)));
}

function masked(parameter: string, secrets: string[]): string {
  const [name, value] = nameAndValue(parameter);
  if (holdsEscapedSecret(parameter, secrets))
    return holdsEscapedSecret(value, secrets) && !holdsEscapedSecret(name, secrets)
      ? `${name}=${MASK}`
      : MASK;
  return value && isCredentialParameter(decoded(name)) ? `${name}=${MASK}` : parameter;
}

/** A parameter that does not fit is left out whole, since half of a value could be another customer's name. */
export function maskedQuery(query: string, sources: Source[]): string | null {
  const secrets = knownSecrets(sources);
  const parameters = withoutSecrets(query, secrets).split("&", MAX_QUERY_PARAMETERS);
  const kept: string[] = [];
  let room = MAX_QUERY_BYTES;
  for (const parameter of parameters) {
    const safe = masked(parameter, secrets);
    if (!safe || safe.length > room) continue;
    kept.push(safe);
    room -= safe.length + "&".length;
  }
  return kept.join("&") || null;
}

/** What may be stored of a query that came for `source`, or for an unknown slug. */
export function storedQuery(query: string | null, source: Source | undefined, sources: Source[]) {
  const isWanted = source ? source.urlMetadata : sources.some(({ urlMetadata }) => urlMetadata);
  return query && isWanted ? maskedQuery(query, sources) : null;
}

/** What a stored query says of its job. Of a repeated name, the first value counts. */
export function labelsOf(query: string): { metadata: Record<string, string>; model?: string } | undefined {
  let metadata: Record<string, string> | undefined;
  for (const parameter of query.split("&")) {
    const [name, value] = nameAndValue(parameter).map(decoded);
    // Too many readers of JSON mistake `__proto__` for the object's own.
    if (!name || !value || parameter.includes(MASK) || name === "__proto__") continue;
    metadata ??= {};
    if (!Object.hasOwn(metadata, name)) metadata[name] = value;
  }
  const model = metadata?.model;
  return metadata && { metadata, model: model && model.length <= MAX_MODEL_LENGTH ? model : undefined };
}
