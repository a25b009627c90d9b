import { decrypt } from "@/lib/db/encryption";
import type { Destination } from "@/lib/db/generated/client";
import { type Endpoint, endpointOf } from "./endpoint";
import type { ExtraHeaders } from "./extra-headers";
import { type Posted, post } from "./post";
import { RESEND_HEADER, signedHeaders } from "./sign";

/** Where a destination's forwards go, and what signs them. Never send it to a page. */
export interface Target {
  endpoint: Endpoint;
  secrets: string[];
  /** What each attempt records of it, since it may be edited later. */
  shown: { url: string; hiddenHeaders?: string };
}

export interface Signed {
  /** Seconds since 1970. */
  signedAt: string;
  signature: string;
}

export const extraHeadersOf = ({ headersEncrypted }: Destination): ExtraHeaders =>
  headersEncrypted ? JSON.parse(decrypt(headersEncrypted)) : {};

export function overlapEnd({ previousSecretUntil }: Destination): Date | null {
  return previousSecretUntil && previousSecretUntil > new Date() ? previousSecretUntil : null;
}

export function targetOf(destination: Destination): Target {
  const previous = overlapEnd(destination) && destination.previousSecretEncrypted;
  const endpoint = endpointOf(decrypt(destination.urlEncrypted), extraHeadersOf(destination));
  endpoint.signInAdvice = destination.headersEncrypted
    ? "If an access proxy is asking for a sign-in, it did not accept the extra headers"
    : "If an access proxy is asking for a sign-in, add its token to the extra headers";
  return {
    endpoint,
    shown: { url: destination.shownUrl, hiddenHeaders: Object.keys(endpoint.headers).join(",") || undefined },
    secrets: [destination.secretEncrypted, ...(previous ? [previous] : [])].map(decrypt),
  };
}

export async function sendTo(
  { endpoint, secrets }: Target,
  { webhookId, text, resend }: { webhookId: string; text: string; resend: boolean },
  signal?: AbortSignal,
): Promise<Posted & Partial<Signed>> {
  const body = Buffer.from(text);
  const headers = signedHeaders({ webhookId, body, secrets });
  if (resend) Object.assign(headers, RESEND_HEADER);
  const signed = { signedAt: headers["webhook-timestamp"], signature: headers["webhook-signature"] };
  return Object.assign(await post(endpoint, headers, body, signal), signed);
}
