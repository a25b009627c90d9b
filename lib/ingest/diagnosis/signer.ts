/** Explanations that turn on whose secret a request carries. */
import type { WebhookRequest } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import { authenticSource, type Finding, signedWith, takeInAt } from "./evidence";

export async function explainRetiredSecret(request: WebhookRequest, source: Source): Promise<Finding | null> {
  if (!(await signedWith(request, source, source.retiredSecrets))) return null;
  return {
    code: "retired_secret",
    message: "The request is signed with a secret that was retired from this source.",
    fix: "Make the sender use the current secret. Unless the old one leaked, add it back for long enough to recover this delivery.",
  };
}

export async function explainOtherSecret(
  request: WebhookRequest,
  source: Source,
  others: Source[],
): Promise<Finding | null> {
  const signer = await authenticSource(request, others);
  if (signer) {
    return {
      code: "other_source_secret",
      message: `The request is signed with the secret of the source "${signer.slug}".`,
      fix: `If it was meant for "${signer.slug}", give the sender that source's URL and accept this delivery into that source. If it belongs here, add that secret to "${source.slug}" and recover it.`,
      takeIn: takeInAt(signer),
    };
  }
  for (const other of others) {
    const isLive =
      other.provider.signing !== source.provider.signing &&
      (await signedWith(request, source, other.secrets));
    if (isLive || (await signedWith(request, source, other.retiredSecrets))) {
      return {
        code: "other_source_secret",
        message: `The request is signed with a secret that ${isLive ? "is entered on" : "was retired from"} the source "${other.slug}".`,
        fix: `If that secret was entered on the wrong source, add it to "${source.slug}" and recover this delivery. Otherwise correct the sender's secret.`,
      };
    }
  }
  return null;
}

export async function explainSigningMistake(
  request: WebhookRequest,
  source: Source,
): Promise<Finding | null> {
  const mistake = source.provider.signing.mistakes.find(({ matches }) => matches(request, source.secrets));
  if (mistake) return { code: mistake.code, message: mistake.message, fix: mistake.fix };
  const untrimmed = source.secrets.flatMap((secret) => ["\n", "\r", "\r\n", " "].map((end) => secret + end));
  if (!(await signedWith(request, source, untrimmed))) return null;
  return {
    code: "secret_whitespace",
    message: "The secret is right, but the sender's copy has a space or a line break at its end.",
    fix: "Trim the secret at the sender, then send it again.",
  };
}
