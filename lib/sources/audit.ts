import { noteSettings } from "@/lib/auth/audit-notes";
import type { Source } from "./source";

function settingsOf({
  providerName,
  secrets,
  apiKey,
  apiUrl,
  expiredAs,
  overdueAfterSeconds,
  uncertainJobs,
  copyFiles,
  urlMetadata,
  settings,
}: Source) {
  return {
    provider: providerName,
    secrets: secrets.length > 0 ? secrets.toSorted() : null,
    apiKey,
    apiUrl,
    expiredAs,
    overdueAfterSeconds,
    uncertainJobs,
    copyFiles,
    urlMetadata,
    ...Object.fromEntries(Object.entries(settings).map(([name, value]) => [`settings.${name}`, value])),
  };
}

export function noteSourceChange(before: Source | null, after: Source | null): void {
  noteSettings(before && settingsOf(before), after && settingsOf(after), ["secrets", "apiKey"]);
}
