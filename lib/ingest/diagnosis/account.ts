/** Explanations for a provider whose keys sign for all its customers. */
import type { SigningScheme, WebhookRequest } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import { authenticSource, type Finding, isRightlySigned, quote, takeInAt } from "./evidence";

type Account = NonNullable<SigningScheme["account"]>;

/** Anyone can write an id in a header, so it is offered only if the provider signed for it. */
async function explainClaim(
  request: WebhookRequest,
  source: Source,
  { label, setting, claimedBy }: Account,
): Promise<Omit<Finding, "code">> {
  const { provider } = source;
  const value = claimedBy(request.headers);
  const notFromThem = `Enter your ${label} on the source, but do not trust the one in this request.`;
  if (!value) return { message: `The request names no ${label}.`, fix: notFromThem };

  const names = `The request names the ${label} ${quote(value)}`;
  const result = await provider.verify(request, {
    ...source,
    settings: { ...source.settings, [setting]: value },
  });
  if (isRightlySigned(result)) {
    return {
      message: `${names}, and ${provider.label} signed it.`,
      fix: `If this is a job that you submitted, enter that ${label} on the source and recover the delivery. If not, leave it: any ${provider.label} customer can send a signed request here.`,
      account: { setting, label, value },
    };
  }
  if (!result.ok && result.reason === "keys_unavailable") {
    return {
      message: `${names}, which is unchecked: ${provider.label}'s public keys cannot be fetched.`,
      fix: "Check the source's key URL, and that this machine can reach it. Then look at this delivery again.",
    };
  }
  return { message: `${names}, but its signature does not fit ${provider.label}'s keys.`, fix: notFromThem };
}

export async function explainAccount(
  request: WebhookRequest,
  source: Source,
  others: Source[],
  account: Account,
): Promise<Finding> {
  const own = source.settings[account.setting];
  const code = own ? "wrong_account" : "no_secret";
  const accepts = own
    ? `This source accepts only the ${account.label} ${quote(String(own))}.`
    : `This source has no ${account.label} yet, so it accepts nothing.`;
  const claim = await explainClaim(request, source, account);
  const message = `${accepts} ${claim.message}`;
  const signer = await authenticSource(request, others);
  if (!signer) return { ...claim, code, message };
  return {
    ...claim,
    code,
    message: `${message} The source "${signer.slug}" accepts it.`,
    fix: `Give the sender the URL of "${signer.slug}", and accept this delivery into that source.`,
    takeIn: takeInAt(signer),
  };
}
