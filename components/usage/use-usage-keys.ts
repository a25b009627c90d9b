import { useApi } from "@/components/ui/api";

export const SAYS_WHOSE = /customer|client|tenant|account|user|org|workspace/i;

/** The metadata keys that usage can be grouped by, the commonest first, and the one that seems to name a customer. */
export function useUsageKeys() {
  const { data, isPending, error } = useApi("/jobs/metadata-keys", { live: 60_000, later: true });
  // A comma ends a group's name. The key `model` names the model for some providers, which is a group already.
  const keys = data?.data.map(({ key }) => key).filter((key) => !key.includes(",") && key !== "model") ?? [];
  return { keys, customerKey: keys.find((key) => SAYS_WHOSE.test(key)), isPending, error };
}
