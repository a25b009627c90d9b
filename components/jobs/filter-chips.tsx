import { X } from "lucide-react";
import { filterLook } from "@/components/ui/filter-select";
import { RangeStart } from "@/components/ui/range-start";
import { useFilterTime } from "@/components/ui/relative-time";
import type { FilterName } from "@/lib/jobs/fields";
import { FILTER_LABELS, FILTER_NAMES } from "./filter-labels";
import type { JobFilterState } from "./use-job-filter";

/** The filters that have no control of their own in the bar, and where a range starts. */
export function FilterChips({ filter: { values, start, set } }: { filter: JobFilterState }) {
  const timeText = useFilterTime();
  const chips = FILTER_NAMES.flatMap((name) =>
    values[name].flatMap((value, place) => {
      const label = FILTER_LABELS[name](value, { values, place, timeText });
      return label === null ? [] : { name, place, label };
    }),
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
          className={filterLook(true)}
        >
          <span className="truncate">{label}</span>
          <X className="size-3.5" />
        </button>
      ))}
    </>
  );
}
