import type { ErrorCategory } from "@/lib/common/words";

export const categoryWords = (category: ErrorCategory) => category.replaceAll("_", " ");

/** In whole percent, where 0% means none and 100% means all. */
export function formatShare(share: number): string {
  if (share > 0 && share < 0.01) return "<1%";
  return `${share < 1 ? Math.min(Math.round(share * 100), 99) : 100}%`;
}
