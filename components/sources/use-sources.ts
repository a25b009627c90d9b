import { useApi, useApiMutation } from "@/components/ui/api";
import type { Page } from "@/lib/common/schemas";
import type { ProviderView, SourceChange, SourceView } from "@/lib/sources/schemas";

export function useSources(options?: { live: boolean }) {
  return useApi<Page<SourceView>>("/sources?limit=200", options);
}

export function useProviders(): ProviderView[] {
  return useApi<Page<ProviderView>>("/providers").data?.data ?? [];
}

export function useProviderOf(source: SourceView): ProviderView | undefined {
  return useProviders().find(({ name }) => name === source.provider);
}

export function useUpdateSource(slug: string) {
  return useApiMutation<SourceView, SourceChange>("PATCH", `/sources/${slug}`);
}
