import { useApi } from "@/components/ui/api";

/** The keys in use, the commonest first, once they are known. It takes longer to read than a page of jobs. */
export function useMetadataKeys({ later = false, isWanted = true } = {}): string[] | undefined {
  const path = isWanted ? "/jobs/metadata-keys" : null;
  return useApi(path, { live: 15_000, later }).data?.data.map(({ key }) => key);
}
