import { X } from "lucide-react";
import { RangeStart } from "@/components/ui/range-start";
import { useFilterTime } from "@/components/ui/relative-time";
import type { FilterName, JobFilterState } from "./use-job-filter";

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

/** The spellings of false that the API takes. */
const NO = /^\s*(false|0|no|off|n|disabled)\s*$/i;

/** The filters that have no control of their own in the bar, and where a range starts. */
export function FilterChips({ filter: { values, start, set } }: { filter: JobFilterState }) {
  const timeText = useFilterTime();
  const labels: Partial<Record<FilterName, (value: string, place: number) => string>> = {
    ...(!values.range && { from: (time) => `From ${timeText(time)}` }),
    to: (time) => `Before ${timeText(time)}`,
    error: (error) => `Error: ${error}`,
    watch: (watch) => (watch.toLowerCase() === "given_up" ? "Given up" : "Overdue"),
    forwarding: (state) => (state === "none" ? "Not forwarded" : `Forward ${state}`),
    minAttempts: (attempts) => `${attempts} or more attempts`,
    metadataKey: (key, place) => `${key} = ${values.metadataValue[place] ?? ""}`,
  };
  for (const name of Object.keys(FLAG_LABELS) as (keyof typeof FLAG_LABELS)[]) {
    labels[name] = (flag) => FLAG_LABELS[name][NO.test(flag) ? 1 : 0];
  }
  const chips = (Object.keys(labels) as FilterName[]).flatMap((name) =>
    values[name].map((value, place) => ({ name, place, label: labels[name]?.(value, place) })),
  );

  function remove(name: FilterName, place: number) {
    const names: FilterName[] = name === "metadataKey" ? [name, "metadataValue"] : [name];
    set(Object.fromEntries(names.map((one) => [one, values[one].filter((_, at) => at !== place)])));
  }

  return (
    <>
      <RangeStart
        start={start}
        onPin={(from, to) => set({ range: null, from: [from], to: [values.to[0] ?? to] })}
      />
      {chips.map(({ name, place, label }) => (
        <button
          key={`${name} ${place}`}
          type="button"
          aria-label={`Remove filter: ${label}`}
          onClick={() => remove(name, place)}
          className="flex h-6.5 max-w-full items-center gap-1 rounded-md bg-accent-soft px-2 font-medium text-accent text-xs"
        >
          <span className="truncate">{label}</span>
          <X className="size-3" />
        </button>
      ))}
    </>
  );
}
