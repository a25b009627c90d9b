import { apiPath } from "@/components/ui/api";
import { useView } from "@/components/ui/use-view";
import type { FilterQuery, GroupName } from "@/lib/usage/groups";
import type { UsageView } from "./use-usage-view";

/** Each reading goes through every job of the period. */
const REFRESH_MS = 15_000;

export const usagePath = ({ filter, timeZone }: UsageView, by: GroupName[], narrower?: FilterQuery) =>
  apiPath("/usage", { ...filter, ...narrower, by, timeZone });

export const useUsage = (view: UsageView, by: GroupName[], narrower?: FilterQuery) =>
  useView(usagePath(view, by, narrower), REFRESH_MS);
