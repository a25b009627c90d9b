import { randomUUID } from "node:crypto";
import type { HeaderMap, Provider } from "../types";
import { unixSeconds } from "./clock";
import { hmac, hmacScheme } from "./hmac";

const PREFIX = "whsec_";
const MIN_KEY_BYTES = 24;
const MAX_KEY_BYTES = 64;

const keyOf = (secret: string) =>
  Buffer.from(secret.startsWith(PREFIX) ? secret.slice(PREFIX.length) : secret, "base64");

// A header that was sent twice arrives joined by ", ".
const entriesOf = (header: string) => header.split(/,?\s+/);

// Svix, which many senders use, sends the same three headers under its own name.
const signatureOf = (headers: HeaderMap) => headers["webhook-signature"] || headers["svix-signature"];
const timestampOf = (headers: HeaderMap) =>
  (headers["webhook-timestamp"] || headers["svix-timestamp"])?.trim();
export const messageIdOf = (headers: HeaderMap) => headers["webhook-id"] || headers["svix-id"] || "";

function checkSecret(secret: string): string | null {
  if (/^wh[ps]k_/.test(secret))
    return `This is an asymmetric key. Only shared secrets, which start with ${PREFIX}, are supported.`;
  if (/^(sk-|r8_)/.test(secret)) return `This is an API key. The signing secret starts with ${PREFIX}.`;
  if (!secret.startsWith(PREFIX))
    return `The secret must start with ${PREFIX}. Copy the whole value, without quotes.`;
  if (!/^[A-Za-z0-9+/]+={0,2}$/.test(secret.slice(PREFIX.length))) {
    return `What follows ${PREFIX} is not base64. Copy the secret again.`;
  }
  const { length } = keyOf(secret);
  if (length >= MIN_KEY_BYTES && length <= MAX_KEY_BYTES) return null;
  return `The secret holds ${length} bytes, but must hold ${MIN_KEY_BYTES} to ${MAX_KEY_BYTES}. Copy it again, whole and once.`;
}

/** With several secrets there is a signature for each, and a receiver needs any one. */
export function signMessage(
  id: string,
  body: Buffer,
  secrets: readonly string[],
  at: Date,
): Record<string, string> {
  const timestamp = String(unixSeconds(at));
  const signatures = secrets.map(
    (secret) => `v1,${hmac(keyOf(secret), [id, timestamp], ".", body).toString("base64")}`,
  );
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signatures.join(" ") };
}

export const standardWebhooks = {
  ...hmacScheme({
    label: "Standard Webhooks",
    header: "webhook-signature",
    format:
      '"v1," and 44 base64 characters, sent with the headers webhook-id and webhook-timestamp (or all three under svix-)',
    separator: ".",
    keyOf,
    headerOf: signatureOf,
    timestampOf,
    signedFields: (timestamp, headers) => [messageIdOf(headers), timestamp],
    signaturesOf: (header, headers) =>
      entriesOf(messageIdOf(headers) ? header : "")
        .filter((entry) => /^v1,[A-Za-z0-9+/]{43}=$/.test(entry))
        .map((entry) => Buffer.from(entry.slice(3), "base64")),
    unsupportedForm(headers) {
      const entry = entriesOf(signatureOf(headers) ?? "").find((each) => /^v\da,/.test(each));
      return entry ? `an asymmetric signature (${entry.slice(0, 3)})` : null;
    },
    mistakenKey: {
      keyOf: (secret) => Buffer.from(secret),
      message: "The secret is right, but the sender used its text as the key instead of decoding it.",
      fix: `Change the sender to drop ${PREFIX} and decode the rest from base64, then send it again.`,
    },
  }),
  checkSecret,
  sign: (body, secret, at) => signMessage(`msg_${randomUUID()}`, body, [secret], at),
} satisfies Partial<Provider>;
