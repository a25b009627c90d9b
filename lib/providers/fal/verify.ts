import { createHash, type KeyObject, verify as verifySignature } from "node:crypto";
import { clockFault, isTimestamp } from "../signing/clock";
import type { HeaderMap, SigningScheme, SourceConfig, Verification, WebhookRequest } from "../types";
import { keySetAt } from "./keys";

export const DEFAULT_KEYS_URL = "https://rest.fal.ai/.well-known/jwks.json";

const userOf = (headers: HeaderMap) => headers["x-fal-webhook-user-id"];

export const signing: SigningScheme = {
  label: "fal",
  header: "x-fal-webhook-signature",
  format:
    "128 hex digits, sent with x-fal-webhook-request-id, x-fal-webhook-user-id and x-fal-webhook-timestamp",
  timestampOf: (headers) => headers["x-fal-webhook-timestamp"]?.trim(),
  mistakes: [],
  account: { setting: "userId", label: "fal user id", claimedBy: userOf },
};

export function verify(
  request: WebhookRequest,
  { settings }: SourceConfig,
): Verification | Promise<Verification> {
  const { headers, body, receivedAt } = request;
  if (!settings.userId) return { ok: false, reason: "no_secret" };
  const header = headers[signing.header];
  if (!header) return { ok: false, reason: "missing_signature" };
  const requestId = headers["x-fal-webhook-request-id"];
  const userId = userOf(headers);
  if (!/^[0-9a-f]{128}$/i.test(header) || !requestId || !userId)
    return { ok: false, reason: "malformed_signature" };
  const timestamp = signing.timestampOf(headers);
  if (!isTimestamp(timestamp)) return { ok: false, reason: "invalid_timestamp" };
  // The same keys sign for every customer of fal, so a good signature alone proves little.
  if (userId !== settings.userId) return { ok: false, reason: "wrong_account" };

  const digest = createHash("sha256").update(body).digest("hex");
  const message = Buffer.from(`${requestId}\n${userId}\n${timestamp}\n${digest}`, "latin1");
  const signature = Buffer.from(header, "hex");

  const judge = (keys: readonly KeyObject[]): Verification => {
    if (keys.length === 0) return { ok: false, reason: "keys_unavailable" };
    if (!keys.some((key) => verifySignature(null, message, key, signature))) {
      return { ok: false, reason: "signature_mismatch" };
    }
    const reason = clockFault(timestamp, receivedAt);
    return reason ? { ok: false, reason } : { ok: true, secretIndex: null };
  };

  const keySet = keySetAt(typeof settings.keysUrl === "string" ? settings.keysUrl : DEFAULT_KEYS_URL);
  const first = judge(keySet.current());
  // A signature that fits no key may come from one that fal has just added.
  const needsKeys =
    !first.ok && (first.reason === "keys_unavailable" || first.reason === "signature_mismatch");
  return (needsKeys && keySet.refresh()?.then(() => judge(keySet.current()))) || first;
}
