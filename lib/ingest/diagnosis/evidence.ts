import { setImmediate as nextTurn } from "node:timers/promises";
import { cleanText } from "@/lib/common/text";
import { isClockFault } from "@/lib/providers/signing/clock";
import type { Provider, SourceConfig, Verification, WebhookRequest } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import type { Diagnosis } from "./schema";

export type Finding = Pick<Diagnosis, "code" | "message" | "fix"> &
  Partial<Pick<Diagnosis, "takeIn" | "account">>;

const MAX_QUOTED_LENGTH = 100;
const LARGE_BODY_BYTES = 64 * 1024;

/** Text that the sender chose, cut short. */
export function quote(text: string): string {
  return `"${cleanText(text, MAX_QUOTED_LENGTH)}${text.length > MAX_QUOTED_LENGTH ? "…" : ""}"`;
}

export const isRightlySigned = (result: Verification) => result.ok || isClockFault(result.reason);

/** Whether the signature is right, whatever the time. */
export async function signatureFits(
  provider: Provider,
  request: WebhookRequest,
  config: SourceConfig,
): Promise<boolean> {
  // Many explanations are tried, and webhooks are waiting on this same thread.
  if (request.body.length > LARGE_BODY_BYTES) await nextTurn();
  return isRightlySigned(await provider.verify(request, config));
}

/** Whether the request, in this source's scheme, is signed with one of these secrets instead of its own. */
export async function signedWith(
  request: WebhookRequest,
  source: Source,
  secrets: readonly string[],
): Promise<boolean> {
  if (secrets.length === 0 || source.provider.signing.account) return false;
  return signatureFits(source.provider, request, { ...source, secrets });
}

/** The first of the sources for which the request is authentic, whatever the time. */
export async function authenticSource(
  request: WebhookRequest,
  sources: Source[],
): Promise<Source | undefined> {
  for (const source of sources) {
    if (source.provider.isSigned(request.headers) && (await signatureFits(source.provider, request, source)))
      return source;
  }
  return undefined;
}

export const takeInAt = (source: Source | undefined): Diagnosis["takeIn"] =>
  source ? { source: source.slug, why: "wrong_source" } : null;
