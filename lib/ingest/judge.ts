import type { RejectionReason } from "@/lib/common/words";
import { readBody } from "@/lib/providers/read-body";
import type { Reading, WebhookRequest } from "@/lib/providers/types";
import { noteSecretMatch } from "@/lib/sources/secret-matches";
import type { Source } from "@/lib/sources/source";
import { isTestJobId } from "./test-events";

export type Judgement = { authentic: true; reading: Reading } | { authentic: false; reason: RejectionReason };

/** Verifies a whole request with the source's live secrets, as of `request.receivedAt`, and reads it. */
export async function judge(request: WebhookRequest, source: Source): Promise<Judgement> {
  const encoding = request.headers["content-encoding"]?.trim().toLowerCase();
  if (encoding && encoding !== "identity") return { authentic: false, reason: "unsupported_encoding" };

  const verification = await source.provider.verify(request, source);
  if (!verification.ok) return { authentic: false, reason: verification.reason };

  const reading = readBody(source.provider, request.body, request.headers, source);
  const secretId = verification.secretIndex === null ? undefined : source.secretIds[verification.secretIndex];
  // A test event is signed with our own copy of the secret, so its match shows nothing.
  if (secretId !== undefined && !(reading.ok && isTestJobId(reading.event.jobId))) {
    noteSecretMatch(secretId, request.receivedAt);
  }
  return { authentic: true, reading };
}
