import { useQuery } from "@tanstack/react-query";
import type { ReplyOf } from "@/components/ui/api-types";
import { viewOptions } from "@/components/ui/use-view";

const PATH = "/jobs/metadata-keys";

export const SAYS_WHOSE = /customer|client|tenant|account|user|org|workspace/i;

/** The metadata keys that usage can be grouped by, the commonest first, and the one that seems to name a customer. */
export function useUsageKeys() {
  const { data, isPending, error } = useQuery({
    ...viewOptions<ReplyOf<"GET", typeof PATH>>(PATH, 60_000),
    // Never read on the server, so it must not share a query with a component that is.
    queryKey: ["api", PATH, "later"],
  });
  // A comma ends a group's name. The key `model` names the model for some providers, which is a group already.
  const keys = data?.data.map(({ key }) => key).filter((key) => !key.includes(",") && key !== "model") ?? [];
  return { keys, customerKey: keys.find((key) => SAYS_WHOSE.test(key)), isPending, error };
}
