import { useQuery } from "@tanstack/react-query";
import { apiPath } from "@/components/ui/api";
import type { ReplyOf } from "@/components/ui/api-types";
import { useView, viewOptions } from "@/components/ui/use-view";
import { type GroupName, isBuiltInGroup } from "@/lib/usage/groups";
import type { UsageView } from "./use-usage-view";

const QUICK_EVERY_MS = 15_000;
const SLOW_EVERY_MS = 60_000;
const TIMES_EVERY_MS = 300_000;

/** The summaries do not hold these groups, so each reading goes through every job of the period. */
export const isSlow = (by: GroupName[]) =>
  by.some((name) => name === "errorCategory" || !isBuiltInGroup(name));

export const usagePath = ({ filter, timeZone }: UsageView, by: GroupName[]) =>
  apiPath("/usage", { ...filter, by, timeZone, percentiles: false });

/** Every figure but the percentiles. */
export const useUsage = (view: UsageView, by: GroupName[]) =>
  useView(usagePath(view, by), isSlow(by) ? SLOW_EVERY_MS : QUICK_EVERY_MS, { later: isSlow(by) });

/** The percentiles, of each row and then of all. They read every job, so never on the server, and one at a time. */
export function useTimes({ filter, timeZone, by }: UsageView) {
  const options = (names: GroupName[]) =>
    viewOptions<ReplyOf<"GET", "/usage">>(
      apiPath("/usage", { ...filter, by: names, timeZone }),
      TIMES_EVERY_MS,
    );
  const calm = { refetchOnWindowFocus: false };
  const rows = useQuery({ ...options(by), ...calm });
  const total = useQuery({ ...options([]), ...calm, enabled: rows.isSuccess });
  return { rows, total };
}
