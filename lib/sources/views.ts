import { AppError } from "@/lib/common/errors";
import { webhookUrl } from "@/lib/common/settings";
import { db } from "@/lib/db/client";
import { PROVIDER_NAMES, providers } from "@/lib/providers/registry";
import { activityOf } from "./activity";
import { isStalled } from "./list-check";
import type { ProviderView, SourceView } from "./schemas";
import { isBuiltIn, type Source } from "./source";

/** A source as the API shows it, with nothing of its secrets or key. */
export async function sourceView(source: Source): Promise<SourceView> {
  const activity = await activityOf(source.id);
  if (!activity) throw new AppError("not_found", `The source ${source.slug} has just been deleted.`);
  const { createdAt, lastDeliveryAt, rejected } = activity;
  const secrets = await db().sourceSecret.findMany({
    where: { sourceId: source.id },
    orderBy: { id: "desc" },
  });
  const check = await db().listCheck.findUnique({ where: { sourceId: source.id } });
  const { account } = source.provider.signing;
  return {
    slug: source.slug,
    provider: source.providerName,
    providerLabel: source.provider.label,
    builtIn: isBuiltIn(source.slug),
    webhookUrl: webhookUrl(source.slug),
    secrets: secrets.map((secret) => ({
      id: secret.id,
      live: source.secretIds.includes(secret.id),
      fromEnvironment: secret.fromEnvironment,
      createdAt: secret.createdAt.toISOString(),
      lastMatchedAt: secret.lastMatchedAt?.toISOString() ?? null,
      retiredAt: secret.retiredAt?.toISOString() ?? null,
    })),
    canVerify: account ? Boolean(source.settings[account.setting]) : source.secrets.length > 0,
    hasApiKey: source.apiKey !== null,
    apiUrl: source.apiUrl,
    expiredAs: source.expiredAs,
    overdueAfterSeconds: source.overdueAfterSeconds,
    uncertainJobs: source.uncertainJobs,
    copyFiles: source.copyFiles,
    urlMetadata: source.urlMetadata,
    listCheck: check && {
      since: check.since.toISOString(),
      checkedAt: check.checkedAt?.toISOString() ?? null,
      stalled: isStalled(check),
      error: check.error,
    },
    settings: source.settings,
    environment: source.environment,
    connected: lastDeliveryAt !== null,
    lastDeliveryAt: lastDeliveryAt?.toISOString() ?? null,
    rejected,
    createdAt: createdAt.toISOString(),
  };
}

export function providerViews(): ProviderView[] {
  return PROVIDER_NAMES.map((name) => {
    const { label, guide, api, hasExpiry, signing } = providers[name];
    return {
      name,
      label,
      ...guide,
      defaultApiUrl: api?.defaultUrl ?? null,
      hasExpiry,
      accountSetting: signing.account?.setting ?? null,
    };
  });
}
