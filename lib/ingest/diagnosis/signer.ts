/** Explanations that turn on whose secret or account a request carries. */
import type { SigningScheme, WebhookRequest } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import { authenticSource, type Finding, quote, signedWith, takeInAt } from "./evidence";

export async function explainAccount(
  request: WebhookRequest,
  source: Source,
  others: Source[],
  { label, setting, claimedBy }: NonNullable<SigningScheme["account"]>,
): Promise<Finding> {
  const own = source.settings[setting];
  const claimed = claimedBy(request.headers);
  const signer = await authenticSource(request, others);
  const sentences = [
    own
      ? `This source accepts only the ${label} ${quote(String(own))}.`
      : `This source has no ${label} yet, so it accepts nothing.`,
    claimed && `The request names the ${label} ${quote(claimed)}.`,
    signer && `It is correctly signed for "${signer.slug}".`,
  ];
  return {
    code: own ? "wrong_account" : "no_secret",
    message: sentences.filter(Boolean).join(" "),
    fix: signer
      ? `Give the sender the URL of "${signer.slug}", and take this delivery in there.`
      : `If this is a job that you submitted, enter that ${label} on the source and recover the delivery. If not, leave it: any ${source.provider.label} customer can send a signed request here.`,
    takeIn: takeInAt(signer),
  };
}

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
      fix: `If it was meant for "${signer.slug}", give the sender that source's URL and take this delivery in there. If it belongs here, add that secret to "${source.slug}" and recover it.`,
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
