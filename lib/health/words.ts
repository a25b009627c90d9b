import type { ErrorCategory } from "@/lib/common/words";

export const categoryWords = (category: ErrorCategory) =>
  category === "unknown" ? "unknown cause" : category.replaceAll("_", " ");

/** In percent, rounded so that 0% means none and 100% means all. */
export function formatShare(share: number, decimals = 0): string {
  const least = 10 ** -decimals;
  if (share <= 0 || share >= 1) return share <= 0 ? "0%" : "100%";
  if (share * 100 < least) return `<${least.toFixed(decimals)}%`;
  return `${Math.min(share * 100, 100 - least).toFixed(decimals)}%`;
}
