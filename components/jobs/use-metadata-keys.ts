import { useApi } from "@/components/ui/api";

/** The keys in use, the commonest first. */
export function useMetadataKeys(): string[] {
  return useApi("/jobs/metadata-keys", { live: 15_000 }).data?.data.map(({ key }) => key) ?? [];
}
