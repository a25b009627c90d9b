import { apiPath, useApi, useApiMutation } from "@/components/ui/api";
import type { ProviderView, SourceView } from "@/lib/sources/schemas";

export function useSources(options?: { live?: boolean; later?: boolean }) {
  return useApi(apiPath("/sources", { limit: 200 }), options);
}

export function useProviders(): ProviderView[] {
  return useApi("/providers").data?.data ?? [];
}

export function useProviderOf(source: SourceView): ProviderView | undefined {
  return useProviders().find(({ name }) => name === source.provider);
}

export function useUpdateSource(slug: string) {
  return useApiMutation("PATCH", `/sources/${slug}`);
}
