import { parseKeepingIntegers } from "@/lib/common/long-integers";

/** For replies and exports, where an integer beyond 2^53 is a string, so that no reader rounds it. */
export function shownMetadata(json: string): Record<string, unknown> {
  return parseKeepingIntegers(json, String) as Record<string, unknown>;
}
