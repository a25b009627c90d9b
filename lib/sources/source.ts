import { sourceEnvironment } from "@/lib/common/settings";
import { decrypt } from "@/lib/db/encryption";
import type { Source as SourceRow, SourceSecret } from "@/lib/db/generated/client";
import { BUILT_IN_SOURCES, type ProviderName, providers } from "@/lib/providers/registry";
import type { ApiConnection, Provider, ProviderSettings, SourceConfig } from "@/lib/providers/types";
import type { UncertainJobChoice } from "./schemas";

/** The `sourceId` of deliveries whose slug named no source. */
export const UNKNOWN_SOURCE_ID = 0;

/** A source as this instance sees it: decrypted, with its environment applied. Never send it to a page. */
export interface Source extends SourceConfig {
  id: number;
  slug: string;
  providerName: ProviderName;
  provider: Provider;
  /** The rows of `secrets`, in the same order. */
  secretIds: number[];
  retiredSecrets: string[];
  apiKey: string | null;
  expiredAs: "failed" | "canceled";
  overdueAfterSeconds: number;
  uncertainJobs: UncertainJobChoice;
  copyFiles: boolean;
  urlMetadata: boolean;
  /** The variable that sets each field, where one does. Such a field cannot be edited. */
  environment: { secrets: string | null; apiKey: string | null; apiUrl: string | null };
}

const builtInNamed = (slug: string) => BUILT_IN_SOURCES.find((builtIn) => builtIn.slug === slug);

export const isBuiltIn = (slug: string) => builtInNamed(slug) !== undefined;

export function environmentOf(slug: string) {
  const prefix = builtInNamed(slug)?.environmentPrefix;
  const values: ReturnType<typeof sourceEnvironment> = prefix ? sourceEnvironment(prefix) : { secrets: [] };
  return { prefix, ...values };
}

export function toSource(row: SourceRow & { secrets: SourceSecret[] }): Source {
  const providerName = row.provider as ProviderName;
  const provider: Provider = providers[providerName];
  const environment = environmentOf(row.slug);
  const hasEnvironmentSecrets = environment.secrets.length > 0;

  const secrets = row.secrets.map((secret) => ({ ...secret, text: decrypt(secret.encrypted) }));
  const live = secrets.filter((secret) =>
    hasEnvironmentSecrets
      ? secret.fromEnvironment && environment.secrets.includes(secret.text)
      : !secret.fromEnvironment && !secret.retiredAt,
  );

  // A key in the environment was entered for the environment's URL, never for one typed on the page.
  const enteredUrl = environment.apiUrl ?? (environment.apiKey ? null : row.apiUrl);
  const apiUrl = enteredUrl ?? provider.api?.defaultUrl ?? null;
  const storedKey = row.apiKeyEncrypted && row.apiKeyOrigin === apiUrl ? decrypt(row.apiKeyEncrypted) : null;

  return {
    id: row.id,
    slug: row.slug,
    providerName,
    provider,
    secrets: live.map((secret) => secret.text),
    secretIds: live.map((secret) => secret.id),
    retiredSecrets: secrets.filter((secret) => !live.includes(secret)).map((secret) => secret.text),
    settings: row.settings as ProviderSettings,
    apiUrl,
    apiKey: environment.apiKey ?? storedKey,
    expiredAs: row.expiredAs === "canceled" ? "canceled" : "failed",
    overdueAfterSeconds: row.overdueAfterSeconds,
    uncertainJobs: row.uncertainJobs as UncertainJobChoice,
    copyFiles: row.copyFiles,
    urlMetadata: row.urlMetadata,
    environment: {
      secrets: hasEnvironmentSecrets ? `${environment.prefix}_WEBHOOK_SECRET` : null,
      apiKey: environment.apiKey ? `${environment.prefix}_API_KEY` : null,
      apiUrl: environment.apiUrl || environment.apiKey ? `${environment.prefix}_API_URL` : null,
    },
  };
}

/** Null when the source has no API key. */
export function apiConnection({ apiUrl, apiKey, settings }: Source): ApiConnection | null {
  return apiUrl && apiKey ? { apiUrl, apiKey, settings } : null;
}
