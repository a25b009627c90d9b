import { CATEGORY_TEXT, NO_ERROR_TEXT } from "@/components/jobs/error-text";
import type { ErrorCategory } from "@/lib/common/words";
import { type BuiltInGroup, isBuiltInGroup, metadataKeyOf } from "@/lib/usage/groups";
import { periodText } from "./periods";

const LABELS: Record<BuiltInGroup, string> = {
  model: "Model",
  source: "Source",
  outcome: "Outcome",
  errorCategory: "Error category",
  day: "Day",
  month: "Month",
};

export const groupLabel = (name: string) => (isBuiltInGroup(name) ? LABELS[name] : metadataKeyOf(name));

export function valueText(name: string, value: string | null): string {
  if (value === null)
    return name === "errorCategory" ? NO_ERROR_TEXT : `No ${name === "model" ? name : groupLabel(name)}`;
  if (name === "day" || name === "month") return periodText(value);
  if (name === "errorCategory") return CATEGORY_TEXT[value as ErrorCategory] ?? value;
  // Quotes show what makes it a group of its own.
  return value === "" || value !== value.trim() ? `“${value}”` : value;
}
