import { useApi } from "@/components/ui/api";
import { Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import type { SourceApi } from "@/lib/polling/schemas";
import { sourcePath } from "@/lib/sources/paths";

export function useSourceApi(source: string, { live = false } = {}): SourceApi | undefined {
  return useApi(`/sources/${source}/api-status`, { live }).data;
}

/** Why the provider cannot be asked; nothing if it can. `to` completes "Landfall needs an API key to". */
export function NoAccessNotice({
  source,
  api,
  to,
}: {
  source: string;
  api: SourceApi | undefined;
  to: string;
}) {
  if (!api || api.access === "ready") return null;
  if (api.access === "no_api") {
    return (
      <Notice tone="neutral">
        This sender has no API for Landfall to ask. Send the webhook again from there.
      </Notice>
    );
  }
  return (
    <Notice tone="warn">
      Landfall needs an API key to {to}.{" "}
      <TextLink href={sourcePath(source, "api")}>Add one to the source {source}</TextLink>
    </Notice>
  );
}
