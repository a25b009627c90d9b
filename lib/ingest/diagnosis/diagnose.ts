import type { RejectionReason, VerificationReason } from "@/lib/common/words";
import { MAX_BODY_TEXT } from "@/lib/ingest/limits";
import type { WebhookRequest } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import { explainAccount } from "./account";
import { explainOtherSender, explainUnknownSource, foreignEnvelope } from "./address";
import { explainChangedBody } from "./body-changes";
import { checksFor } from "./checks";
import { type Finding, quote } from "./evidence";
import type { Diagnosis } from "./schema";
import { MAX_REFORMATTED_BYTES } from "./serializations";
import { explainOtherSecret, explainRetiredSecret, explainSigningMistake } from "./signer";
import { explainTime, explainUnreadableTime } from "./time";

interface RejectedDelivery {
  request: WebhookRequest;
  /** The reason given on arrival. */
  reason: RejectionReason;
  /** As the sender wrote it in the URL. */
  slug: string;
  source: Source | null;
  sources: Source[];
  /** No live secret of the source has ever verified a webhook. */
  neverMatched?: boolean;
}

const NOW_VALID: Finding = {
  code: "now_valid",
  message: "With the source as it is today, this delivery verifies as of its arrival.",
  fix: "Recover it.",
};

const TOO_LARGE: Finding = {
  code: "body_too_large",
  message: `The body is over ${MAX_BODY_TEXT}, so only its first bytes were kept and its signature was not checked.`,
  fix: "Poll the job instead. Some providers echo a job's input, so pass files by URL, not inline.",
};

function explainEncoding({ headers }: WebhookRequest): Finding {
  return {
    code: "unsupported_encoding",
    message: `The body came with Content-Encoding ${quote(headers["content-encoding"] ?? "")}, and Landfall verifies only uncompressed bytes.`,
    fix: "Turn off request compression at the sender or proxy, then redeliver or poll the job.",
  };
}

function explainMissingKeys({ provider }: Source): Finding {
  return {
    code: "keys_unavailable",
    message: `${provider.label}'s public keys cannot be fetched, so the signature has not been checked.`,
    fix: "Check the source's key URL, and that this machine can reach it. Then recover the delivery.",
  };
}

function explainMalformed({ provider: { signing } }: Source): Finding {
  return {
    code: "malformed_signature",
    message: `The ${signing.header} header cannot be read. It should be ${signing.format}.`,
    fix: "Compare the stored headers with that form, and correct the sender or the proxy that changed them.",
  };
}

async function explainNoSecret(request: WebhookRequest, source: Source, others: Source[]): Promise<Finding> {
  const elsewhere = await explainOtherSecret(request, source, others);
  return {
    code: "no_secret",
    message: `This source has no signing secret, so it accepts nothing.${elsewhere ? ` ${elsewhere.message}` : ""}`,
    fix:
      elsewhere?.fix ??
      `Enter the signing secret from ${source.provider.label} on this source, then recover the delivery.`,
    takeIn: elsewhere?.takeIn,
  };
}

function unexplained(request: WebhookRequest, source: Source): Finding {
  const { provider } = source;
  const resembles = foreignEnvelope(request, source);
  const hint = resembles
    ? ` Its body looks like an event from ${resembles.label}, which signs the same way.`
    : "";
  const isShared = !provider.signing.account;
  const untried =
    request.body.length > MAX_REFORMATTED_BYTES
      ? " The body is too large to try other JSON layouts of it."
      : "";
  const firstCheck = isShared
    ? `that the source has ${provider.label}'s current secret, from the account that ran the job`
    : `that the source's key URL is ${provider.label}'s own`;
  return {
    code: "unexplained",
    message: `The signature does not match, and the cause is unexplained: none of the ${isShared ? "secrets" : "keys"}, signing mistakes or body changes that were tried fits it.${untried}${hint}`,
    fix: `Check ${firstCheck}; that no proxy changes the body or headers; and that the request is not forged. After fixing the source, recover the delivery.`,
  };
}

/** A secret that has never worked is far likelier to be wrong than this one request is to be forged. */
function suspectSecret(finding: Finding, { provider, secrets }: Source): Finding {
  if (finding.code !== "unexplained" || secrets.length === 0) return finding;
  const never =
    secrets.length === 1
      ? "This source's secret has never matched a webhook, so it is probably the wrong one."
      : "This source's secrets have never matched a webhook, so they are probably the wrong ones.";
  return {
    ...finding,
    message: `${never} ${finding.message}`,
    fix: `Copy the signing secret again from the ${provider.label} account that ran the job, enter it on this source, and recover the delivery. If it is the same secret, check that no proxy changes the body or headers.`,
  };
}

async function explain(
  request: WebhookRequest,
  reason: VerificationReason,
  source: Source,
  others: Source[],
): Promise<Finding> {
  const { provider } = source;
  if (!provider.isSigned(request.headers)) return explainOtherSender(request, source, others);

  const { account, unsupportedForm } = provider.signing;
  if (account && (reason === "no_secret" || reason === "wrong_account")) {
    return explainAccount(request, source, others, account);
  }
  const unsupported =
    reason === "no_secret" || reason === "malformed_signature" ? unsupportedForm?.(request.headers) : null;
  if (unsupported) {
    return {
      code: "unsupported_scheme",
      message: `The request has ${unsupported}, a scheme that Landfall does not support. No secret can verify it.`,
      fix: "Switch the endpoint to symmetric signing at the sender, enter that secret here, and have it send again.",
    };
  }

  switch (reason) {
    case "no_secret":
      return (await explainRetiredSecret(request, source)) ?? explainNoSecret(request, source, others);
    case "malformed_signature":
      return explainMalformed(source);
    case "invalid_timestamp":
      return explainUnreadableTime(request, source);
    case "timestamp_too_old":
    case "timestamp_in_future":
      return explainTime(request, source);
    case "keys_unavailable":
      return explainMissingKeys(source);
    default:
      return (
        (await explainRetiredSecret(request, source)) ??
        (await explainOtherSecret(request, source, others)) ??
        (await explainSigningMistake(request, source)) ??
        (await explainChangedBody(request, source)) ??
        unexplained(request, source)
      );
  }
}

/** Finds why a delivery was rejected by testing explanations against its stored bytes, with today's sources. */
export async function diagnose({
  request,
  reason,
  slug,
  source,
  sources,
  neverMatched,
}: RejectedDelivery): Promise<Diagnosis> {
  const conclude = (failed: RejectionReason | null, finding: Finding): Diagnosis => ({
    ...finding,
    checks: checksFor(failed, source?.provider.signing),
    takeIn: finding.takeIn ?? null,
    account: finding.account ?? null,
  });

  if (reason === "body_too_large") return conclude(reason, TOO_LARGE);
  if (reason === "unsupported_encoding") return conclude(reason, explainEncoding(request));
  if (!source) return conclude("unknown_source", await explainUnknownSource(request, slug, sources));

  const today = await source.provider.verify(request, source);
  if (today.ok) return conclude(null, NOW_VALID);
  const others = sources.filter((other) => other.slug !== source.slug);
  const finding = await explain(request, today.reason, source, others);
  return conclude(today.reason, neverMatched ? suspectSecret(finding, source) : finding);
}
