import { AppError } from "@/lib/common/errors";
import type { Prisma, Queryable } from "@/lib/db/client";
import { encrypt } from "@/lib/db/encryption";
import type { ProviderSettings } from "@/lib/providers/types";
import { followKey } from "./list-check";
import type { SourceChange } from "./schemas";
import { refuseIfFromEnvironment, setLiveSecrets } from "./secrets";
import { type Source, toSource } from "./source";

/** The source's settings with `change` laid over them, as its provider reads them. */
export function mergedSettings(source: Source, change: ProviderSettings): ProviderSettings {
  const entries = Object.entries({ ...source.settings, ...change }).filter(([, value]) => value !== null);
  const parsed = source.provider.settingsSchema.safeParse(Object.fromEntries(entries));
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${["settings", ...path].join(".")}: ${message}`);
  throw new AppError("invalid_request", problems.join("; "));
}

function apiColumns(source: Source, { apiKey, apiUrl }: SourceChange): Prisma.SourceUpdateInput {
  const { api, label } = source.provider;
  if (!api) {
    if (apiKey || apiUrl)
      throw new AppError("invalid_request", `${label} has no API, so it takes no apiKey or apiUrl.`);
    return {};
  }

  const origin = apiUrl === undefined ? source.apiUrl : (apiUrl ?? api.defaultUrl);
  const columns: Prisma.SourceUpdateInput = {};
  if (origin !== source.apiUrl) {
    refuseIfFromEnvironment(source, "apiUrl");
    if (source.apiKey && apiKey === undefined) {
      throw new AppError(
        "invalid_request",
        "Changing apiUrl needs apiKey again, because a key goes only to the origin that it was entered for.",
      );
    }
    Object.assign(columns, { apiUrl, apiKeyEncrypted: null, apiKeyOrigin: null });
  }
  if (apiKey !== undefined) {
    refuseIfFromEnvironment(source, "apiKey");
    columns.apiKeyEncrypted = apiKey ? encrypt(apiKey) : null;
    columns.apiKeyOrigin = apiKey ? origin : null;
  }
  return columns;
}

/** Jobs that are not yet overdue follow a new deadline. One that ingest has locked is finishing anyway. */
async function moveDeadlines(client: Queryable, source: Source, overdueAfterSeconds: number): Promise<void> {
  const shift = overdueAfterSeconds - source.overdueAfterSeconds;
  if (shift === 0) return;
  const isPolledEarly = source.provider.api?.maxPollGapSeconds !== undefined;
  await client.$executeRaw`
    UPDATE polls SET overdue_at = overdue_at + ${shift}::int * interval '1 s',
      due_at = least(overdue_at + ${shift}::int * interval '1 s', CASE WHEN ${isPolledEarly} THEN due_at END)
    WHERE source_id = ${source.id} AND job_id IN (
      SELECT job_id FROM polls WHERE source_id = ${source.id} AND overdue_at > now() AND given_up_at IS NULL
      FOR UPDATE SKIP LOCKED)`;
}

/** The source's row must be locked, and `source` read under that lock. */
export async function applyChange(client: Queryable, source: Source, change: SourceChange): Promise<void> {
  if (change.secrets) await setLiveSecrets(client, source, change.secrets);
  if (change.overdueAfterSeconds) await moveDeadlines(client, source, change.overdueAfterSeconds);
  const row = await client.source.update({
    where: { id: source.id },
    data: {
      ...apiColumns(source, change),
      deletedAt: null,
      expiredAs: change.expiredAs,
      overdueAfterSeconds: change.overdueAfterSeconds,
      uncertainJobs: change.uncertainJobs,
      copyFiles: change.copyFiles,
      urlMetadata: change.urlMetadata,
      settings: change.settings && (mergedSettings(source, change.settings) as Prisma.InputJsonObject),
    },
  });
  await followKey(client, toSource({ ...row, secrets: [] }));
}
