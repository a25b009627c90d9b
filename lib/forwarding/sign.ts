import { hash, randomBytes } from "node:crypto";
import { signMessage } from "@/lib/providers/signing/standard-webhooks";

export const CONTENT_TYPE = { "content-type": "application/json" };
export const RESEND_HEADER = { "landfall-resend": "true" };

export function newSecret(): string {
  return `whsec_${randomBytes(32).toString("base64")}`;
}

/** Derived rather than stored, so that every attempt, resend and destination agrees on it. */
export function webhookIdOf(installationUid: string, sourceId: number, eventKey: string): string {
  return `msg_${hash("sha256", `${installationUid}:${sourceId}:${eventKey}`).slice(0, 32)}`;
}

/** The headers of a forward, signed as of now with each of the secrets. */
export function signedHeaders(message: {
  webhookId: string;
  body: Buffer;
  secrets: readonly string[];
}): Record<string, string> {
  return Object.assign(
    signMessage(message.webhookId, message.body, message.secrets, new Date()),
    CONTENT_TYPE,
  );
}
