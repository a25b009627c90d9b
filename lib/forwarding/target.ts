import { decrypt } from "@/lib/db/encryption";
import type { Destination } from "@/lib/db/generated/client";
import { type Endpoint, endpointOf } from "./endpoint";
import { type Posted, post } from "./post";
import { signedHeaders } from "./sign";

/** Where a destination's forwards go, and what signs them. Never send it to a page. */
export interface Target {
  endpoint: Endpoint;
  secrets: string[];
}

export function overlapEnd({ previousSecretUntil }: Destination): Date | null {
  return previousSecretUntil && previousSecretUntil > new Date() ? previousSecretUntil : null;
}

export function targetOf(destination: Destination): Target {
  const previous = overlapEnd(destination) && destination.previousSecretEncrypted;
  return {
    endpoint: endpointOf(decrypt(destination.urlEncrypted)),
    secrets: [destination.secretEncrypted, ...(previous ? [previous] : [])].map(decrypt),
  };
}

export function sendTo(
  { endpoint, secrets }: Target,
  { webhookId, text, resend }: { webhookId: string; text: string; resend: boolean },
  signal?: AbortSignal,
): Promise<Posted> {
  const body = Buffer.from(text);
  const headers = signedHeaders({ webhookId, body, secrets });
  if (resend) headers["landfall-resend"] = "true";
  return post(endpoint, headers, body, signal);
}
