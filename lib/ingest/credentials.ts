import type { HeaderMap } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import { MASK } from "./mask";

const CREDENTIAL_NAME = /auth|cookie|token|secret|passw|credential|session|jwt|assertion|key|bypass/;
/** A signature in a header is needed for recovery. In a URL it is a credential, as a code is. */
const CREDENTIAL_PARAMETER = /^(access[-_]?|pass)?code$|(^|[^a-z])sig($|[^a-z])|signature/;
/** They only happen to hold one of those words. */
const ORDINARY_WORDS =
  /author(?!i[sz])|idempotency[-_]?key|key(word|frame|note|board)|(mon|don|tur|hoc|joc|whis)key|(max|input|output|total)[-_]?tokens/g;
/** Anything shorter would turn up in ordinary text by chance. */
const SHORTEST_RECOGNIZABLE_SECRET = 8;

const secretsOf = new WeakMap<Source[], string[]>();

export function knownSecrets(sources: Source[]): string[] {
  let secrets = secretsOf.get(sources);
  if (!secrets) {
    secrets = sources
      .flatMap((source) => [...source.secrets, ...source.retiredSecrets, source.apiKey ?? ""])
      .filter((secret) => secret.length >= SHORTEST_RECOGNIZABLE_SECRET);
    secretsOf.set(sources, secrets);
  }
  return secrets;
}

export function withoutSecrets(text: string, secrets: string[]): string {
  let masked = text;
  for (const secret of secrets) {
    if (masked.includes(secret)) masked = masked.replaceAll(secret, MASK);
  }
  return masked;
}

function isCredentialHeader(name: string): boolean {
  return CREDENTIAL_NAME.test(name) && CREDENTIAL_NAME.test(name.replace(ORDINARY_WORDS, "-"));
}

export function isCredentialParameter(name: string): boolean {
  const lower = name.toLowerCase();
  return isCredentialHeader(lower) || CREDENTIAL_PARAMETER.test(lower);
}

/** The headers as JSON, without credentials: those known by their name, and ours wherever they stand. */
export function maskedHeadersJson(headers: HeaderMap, sources: Source[]): string {
  const secrets = knownSecrets(sources);
  const masked: HeaderMap = {};
  for (const name in headers) {
    masked[name] = isCredentialHeader(name) ? MASK : withoutSecrets(String(headers[name]), secrets);
  }
  return JSON.stringify(masked);
}
