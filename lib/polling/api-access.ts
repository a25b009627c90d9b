import { AppError } from "@/lib/common/errors";
import type { ApiConnection, ProviderApi } from "@/lib/providers/types";
import { allSources } from "@/lib/sources/cache";
import { apiConnection, type Source } from "@/lib/sources/source";

/** A source whose provider can be called. */
export interface ApiAccess {
  source: Source;
  api: ProviderApi;
  connection: ApiConnection;
}

export function apiAccess(source: Source): ApiAccess | null {
  const { api } = source.provider;
  const connection = apiConnection(source);
  return api && connection ? { source, api, connection } : null;
}

export async function sourcesWithKey(): Promise<ApiAccess[]> {
  return (await allSources()).flatMap((source) => apiAccess(source) ?? []);
}

export function requireApiAccess(source: Source): ApiAccess {
  const access = apiAccess(source);
  if (access) return access;
  const { api, label } = source.provider;
  if (!api) throw new AppError("conflict", `A ${label} source has no API that Landfall can call.`);
  throw new AppError(
    "no_api_key",
    `Landfall needs an API key to call ${label}. Enter one on the source's page, /sources/${source.slug}.`,
  );
}
