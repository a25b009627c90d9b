import { X } from "lucide-react";
import { formatLocalTime } from "@/components/ui/format";
import type { JobFilterState } from "./use-job-filter";

/** Each flag's words when it is true, and when it is false. */
export const FLAG_LABELS = {
  degraded: ["Degraded", "Not degraded"],
  hasDuplicates: ["Has duplicates", "No duplicates"],
  hasRetries: ["Has retries", "No retries"],
  conflicting: ["Conflicting", "Not conflicting"],
  overflow: ["Overflowed", "Not overflowed"],
  test: ["Test jobs", "Without test jobs"],
  hasModel: ["Model known", "Model unknown"],
  hasCost: ["Cost known", "Cost unknown"],
} as const;

/** The filters that have no control of their own in the bar. */
export function FilterChips({ filter: { values, set } }: { filter: JobFilterState }) {
  const labels: Partial<Record<keyof typeof values, string | null>> = {
    from: values.from && `From ${formatLocalTime(values.from)}`,
    to: values.to && `Before ${formatLocalTime(values.to)}`,
    error: values.error && `Error: ${values.error}`,
    watch: values.watch && (values.watch === "given_up" ? "Given up" : "Overdue"),
    forwarding:
      values.forwarding && (values.forwarding === "none" ? "Not forwarded" : `Forward ${values.forwarding}`),
    minAttempts: values.minAttempts && `${values.minAttempts} or more attempts`,
    metadataKey: values.metadataKey && `${values.metadataKey} = ${values.metadataValue ?? ""}`,
  };
  for (const name of Object.keys(FLAG_LABELS) as (keyof typeof FLAG_LABELS)[]) {
    labels[name] = values[name] && FLAG_LABELS[name][values[name] === "false" ? 1 : 0];
  }

  return Object.entries(labels).map(
    ([name, label]) =>
      label && (
        <button
          key={name}
          type="button"
          aria-label={`Remove filter: ${label}`}
          onClick={() => set({ [name]: null, ...(name === "metadataKey" && { metadataValue: null }) })}
          className="flex h-6.5 max-w-full items-center gap-1 rounded-md bg-accent-soft px-2 font-medium text-accent text-xs"
        >
          <span className="truncate">{label}</span>
          <X className="size-3" />
        </button>
      ),
  );
}
