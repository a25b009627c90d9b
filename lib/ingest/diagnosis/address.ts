/** Explanations for a request that reached the wrong place. */
import { closest, distance } from "fastest-levenshtein";
import { MAX_CLAIM_BODY_BYTES } from "@/lib/ingest/limits";
import { readBody } from "@/lib/providers/read-body";
import { providers } from "@/lib/providers/registry";
import type { Provider, WebhookRequest } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import { authenticSource, type Finding, quote, takeInAt } from "./evidence";

const pathOf = (slug: string) => `/api/webhooks/${slug}`;

function nearestSlug(slug: string, sources: Source[]): string | undefined {
  if (sources.length === 0) return undefined;
  const typed = slug.trim().toLowerCase();
  const nearest = closest(
    typed,
    sources.map((source) => source.slug),
  );
  const isNear = distance(typed, nearest) <= Math.max(2, nearest.length / 3) || typed.includes(nearest);
  return isNear ? nearest : undefined;
}

export async function explainUnknownSource(
  request: WebhookRequest,
  slug: string,
  sources: Source[],
): Promise<Finding> {
  const nearest = nearestSlug(slug, sources);
  const nearestFirst = sources.toSorted((a, b) => Number(b.slug === nearest) - Number(a.slug === nearest));
  const signer = await authenticSource(request, nearestFirst);
  const meant = signer?.slug ?? nearest;
  const sentences = [
    `No source is named ${quote(slug)}.`,
    nearest && `The nearest is "${nearest}".`,
    signer && `The request is correctly signed for "${signer.slug}".`,
  ];
  return {
    code: "unknown_source",
    message: sentences.filter(Boolean).join(" "),
    fix: meant
      ? `Change the sender's URL to end in ${pathOf(meant)}${signer ? ", and accept this delivery into that source" : ""}.`
      : "Copy the URL from the Sources page to the sender, or add a source with this name. If the request is not yours, ignore it.",
    takeIn: takeInAt(signer),
  };
}

/** The provider whose events the body looks like. Anyone can write a body, so this is only a hint. */
function envelopeOf({ body, headers }: WebhookRequest, candidates: Provider[]): Provider | undefined {
  if (body.length > MAX_CLAIM_BODY_BYTES) return undefined;
  return candidates.find(
    (provider) => readBody(provider, body, headers, { secrets: [], settings: {}, apiUrl: null }).ok,
  );
}

/** Another provider with this source's scheme, if the body reads as its event and not as the source's. */
export function foreignEnvelope(request: WebhookRequest, source: Source): Provider | undefined {
  const { provider } = source;
  const alike = Object.values(providers).filter(
    (other) => other !== provider && other.signing === provider.signing,
  );
  const other = envelopeOf(request, alike);
  return other && !readBody(provider, request.body, request.headers, source).ok ? other : undefined;
}

/** For a request without this source's signature header. */
export async function explainOtherSender(
  request: WebhookRequest,
  source: Source,
  others: Source[],
): Promise<Finding> {
  const all: Provider[] = Object.values(providers);
  const senders = all.filter((provider) => provider.isSigned(request.headers));
  const scheme = senders[0]?.signing;
  if (!scheme) return explainUnsigned(source, envelopeOf(request, [source.provider, ...all]));

  const signer = await authenticSource(request, others);
  const label = (signer?.provider ?? envelopeOf(request, senders) ?? scheme).label;
  const candidate = others.find((other) => other.provider.label === label);
  const mismatch = `The request has ${label}'s signature header, but "${source.slug}" is a source for ${source.provider.label}.`;
  const change = candidate
    ? `Change the sender's URL to end in ${pathOf((signer ?? candidate).slug)}`
    : `Add a source for ${label}, and give the sender its URL`;
  return {
    code: "wrong_provider",
    message: signer ? `${mismatch} It is correctly signed for "${signer.slug}".` : mismatch,
    fix: signer
      ? `${change}, and accept this delivery into that source.`
      : `${change}. Once that source has the sender's secret, you can accept this delivery into it.`,
    takeIn: takeInAt(signer),
  };
}

function explainUnsigned({ provider }: Source, resembles: Provider | undefined): Finding {
  const isForeign = resembles !== undefined && resembles !== provider;
  // A stray request with no event in it says nothing about the provider's settings.
  const habit = resembles?.sendsUnsigned;
  const sentences = [
    `The request has no ${provider.signing.header} header.`,
    isForeign && `Its body looks like an event from ${resembles.label}, not from ${provider.label}.`,
    habit && `${habit.when}.`,
  ];
  const usualFix = `Check that ${provider.label} sent it, and that no proxy drops the header. An unsigned request cannot be recovered: redeliver or poll its job.`;
  return {
    code: "unsigned",
    message: sentences.filter(Boolean).join(" "),
    fix: isForeign
      ? `Give the sender the URL of a source for ${resembles.label}, and have it sign.`
      : (habit?.fix ?? usualFix),
  };
}
