import { formatExactUsd, formatLocalTime } from "@/components/ui/format";
import type { Price } from "@/lib/prices/schemas";
import type { PriceUnit } from "@/lib/prices/terms";

export const UNIT_NAMES: Record<PriceUnit, string> = {
  job: "job",
  output: "output",
  second: "second of compute",
};

export const rateText = ({ usd, per }: Price) => `${formatExactUsd(usd)} per ${UNIT_NAMES[per]}`;

/** Which jobs it covers, by their time. */
export function spanText({ from, until, replaced }: Price): string {
  if (replaced) return "Never: a newer price has the same start";
  if (from && until) return `${formatLocalTime(from)} to ${formatLocalTime(until)}`;
  if (from) return `From ${formatLocalTime(from)}`;
  return until ? `Before ${formatLocalTime(until)}` : "Past and future jobs";
}
