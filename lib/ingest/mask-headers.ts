import type { HeaderMap } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";

const MASK = "[masked]";
const CREDENTIAL_NAME =
  /auth|cookie|token|secret|passw|credential|session|jwt|assertion|(?<!idempotency[-_])key/;
/** Anything shorter would turn up in ordinary headers by chance. */
const SHORTEST_RECOGNIZABLE_SECRET = 8;

const secretsOf = new WeakMap<Source[], string[]>();

function knownSecrets(sources: Source[]): string[] {
  let secrets = secretsOf.get(sources);
  if (!secrets) {
    secrets = sources
      .flatMap((source) => [...source.secrets, ...source.retiredSecrets, source.apiKey ?? ""])
      .filter((secret) => secret.length >= SHORTEST_RECOGNIZABLE_SECRET);
    secretsOf.set(sources, secrets);
  }
  return secrets;
}

/** The headers as JSON, without credentials: those known by their name, and ours wherever they stand. */
export function maskedHeadersJson(headers: HeaderMap, sources: Source[]): string {
  const secrets = knownSecrets(sources);
  const masked: HeaderMap = {};
  for (const name in headers) {
    let value = CREDENTIAL_NAME.test(name) ? MASK : String(headers[name]);
    for (const secret of secrets) {
      if (value.includes(secret)) value = value.replaceAll(secret, MASK);
    }
    masked[name] = value;
  }
  return JSON.stringify(masked);
}
