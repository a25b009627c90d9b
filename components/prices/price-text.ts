import { formatExactUsd } from "@/components/ui/format";
import { formatTime } from "@/components/ui/time-format";
import type { Price } from "@/lib/prices/schemas";
import type { PriceUnit } from "@/lib/prices/terms";

export const UNIT_NAMES: Record<PriceUnit, string> = {
  job: "job",
  output: "output",
  second: "second of compute",
};

export const rateText = ({ usd, per }: Price) => `${formatExactUsd(usd)} per ${UNIT_NAMES[per]}`;

/** Which jobs it covers, by their time. */
export function spanText({ from, until, replaced }: Price, timeZone: string): string {
  const at = (time: string) => formatTime(time, "dateMinute", timeZone);
  if (replaced) return "Not used, since a newer price starts at the same time";
  if (from && until) return `${at(from)} to ${at(until)}`;
  if (from) return `From ${at(from)}`;
  return until ? `Before ${at(until)}` : "Past and future jobs";
}
