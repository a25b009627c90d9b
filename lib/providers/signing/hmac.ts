import { createHmac, timingSafeEqual } from "node:crypto";
import type { HeaderMap, Provider, SigningMistake, SigningScheme, WebhookRequest } from "../types";
import { clockFault, isTimestamp } from "./clock";

/** One vendor's way of putting an HMAC-SHA256 in headers. */
interface HmacDialect extends Omit<SigningScheme, "mistakes"> {
  /** The signature header's value, where it may go by another name than `header`. */
  headerOf?(headers: HeaderMap): string | undefined;
  /** The well-formed signatures, 32 bytes each. */
  signaturesOf(header: string, headers: HeaderMap): Buffer[];
  /** The values that are signed ahead of the body, each followed by the separator. */
  signedFields(timestamp: string, headers: HeaderMap): string[];
  separator: "." | ",";
  keyOf(secret: string): Buffer;
  /** How a sender might wrongly turn the secret into a key. */
  mistakenKey?: { keyOf(secret: string): Buffer; message: string; fix: string };
}

export function hmac(key: Buffer, fields: string[], separator: string, body: Buffer): Buffer {
  // Header values arrive as Latin-1, so this gives back the bytes that were sent.
  return createHmac("sha256", key)
    .update(fields.join(separator) + separator, "latin1")
    .update(body)
    .digest();
}

/** The values of `name=value` entries in a comma-separated header. */
export function entriesNamed(header: string, name: string): string[] {
  const values: string[] = [];
  for (const part of header.split(",")) {
    const entry = part.trim();
    if (entry.startsWith(name) && entry[name.length] === "=") values.push(entry.slice(name.length + 1));
  }
  return values;
}

export function hexSignatures(values: string[]): Buffer[] {
  return values.filter((value) => /^[0-9a-f]{64}$/i.test(value)).map((value) => Buffer.from(value, "hex"));
}

function matchingKey(
  keys: Buffer[],
  fields: string[],
  separator: string,
  body: Buffer,
  signatures: Buffer[],
): number {
  return keys.findIndex((key) => {
    // Anyone can sign with an empty key.
    if (key.length === 0) return false;
    const expected = hmac(key, fields, separator, body);
    return signatures.some((signature) => timingSafeEqual(signature, expected));
  });
}

const headerOf = (dialect: HmacDialect, headers: HeaderMap) =>
  dialect.headerOf ? dialect.headerOf(headers) : headers[dialect.header];

function mistakesOf(dialect: HmacDialect): SigningMistake[] {
  const signedWith =
    (keyOf: HmacDialect["keyOf"], separator: string) =>
    ({ headers, body }: WebhookRequest, secrets: readonly string[]) => {
      const fields = dialect.signedFields(dialect.timestampOf(headers) ?? "", headers);
      const signatures = dialect.signaturesOf(headerOf(dialect, headers) ?? "", headers);
      return matchingKey(secrets.map(keyOf), fields, separator, body, signatures) >= 0;
    };
  const wrong = dialect.separator === "." ? "," : ".";
  const mistakes: SigningMistake[] = [
    {
      code: "wrong_separator",
      message: `The secret is right, but the signed text has "${wrong}" before the body where ${dialect.label} puts "${dialect.separator}".`,
      fix: `Change the sender to join the signed text with "${dialect.separator}", then send it again.`,
      matches: signedWith(dialect.keyOf, wrong),
    },
  ];
  if (dialect.mistakenKey) {
    const { keyOf, message, fix } = dialect.mistakenKey;
    mistakes.push({
      code: "wrong_key_encoding",
      message,
      fix,
      matches: signedWith(keyOf, dialect.separator),
    });
  }
  return mistakes;
}

export function hmacScheme(dialect: HmacDialect): Pick<Provider, "signing" | "isSigned" | "verify"> {
  const keysBySecrets = new WeakMap<readonly string[], Buffer[]>();

  function keysOf(secrets: readonly string[]): Buffer[] {
    let keys = keysBySecrets.get(secrets);
    if (!keys) {
      keys = secrets.map(dialect.keyOf);
      keysBySecrets.set(secrets, keys);
    }
    return keys;
  }

  return {
    signing: { ...dialect, mistakes: mistakesOf(dialect) },
    isSigned: (headers) => Boolean(headerOf(dialect, headers)),
    verify({ headers, body, receivedAt }, { secrets }) {
      if (secrets.length === 0) return { ok: false, reason: "no_secret" };
      const header = headerOf(dialect, headers);
      if (!header) return { ok: false, reason: "missing_signature" };
      const signatures = dialect.signaturesOf(header, headers);
      if (signatures.length === 0) return { ok: false, reason: "malformed_signature" };
      const timestamp = dialect.timestampOf(headers);
      if (!isTimestamp(timestamp)) return { ok: false, reason: "invalid_timestamp" };

      const fields = dialect.signedFields(timestamp, headers);
      const secretIndex = matchingKey(keysOf(secrets), fields, dialect.separator, body, signatures);
      if (secretIndex < 0) return { ok: false, reason: "signature_mismatch" };
      const reason = clockFault(timestamp, receivedAt);
      return reason ? { ok: false, reason } : { ok: true, secretIndex };
    },
  };
}

/** The format check for a secret that is used as it stands, where the vendor states no format. */
export function checkPlainSecret(secret: string, apiKeyPrefix: RegExp): string | null {
  return apiKeyPrefix.test(secret) ? "This is an API key, not a webhook signing secret." : null;
}
