"use client";

import { ListFilter } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useSources } from "@/components/sources/use-sources";
import { useApi } from "@/components/ui/api";
import { FilterSelect, filterLook } from "@/components/ui/filter-select";
import { OUTCOMES } from "@/lib/common/words";
import { FilterChips } from "./filter-chips";
import { JobSearch } from "./job-search";
import { MoreFilters } from "./more-filters";
import { TimeChoice } from "./time-choice";
import { given, type JobFilterState } from "./use-job-filter";

interface ChoiceProps {
  filter: JobFilterState;
  name: "source" | "outcome" | "rawEvent" | "model";
  label: string;
  options?: readonly string[];
}

function Choice({ filter, name, label, options = [] }: ChoiceProps) {
  // Several, from a link, show as one choice.
  const value = filter.values[name].join(" or ");
  return (
    <FilterSelect
      label={label}
      any={`Any ${label.toLowerCase()}`}
      value={value}
      options={[...new Set([...options, value])].filter(Boolean).map((text) => ({ value: text, text }))}
      onChange={(chosen) => filter.set({ [name]: given(chosen) })}
    />
  );
}

/** `time` takes the place of the choice of time range. */
export function FilterBar({ filter, time }: { filter: JobFilterState; time?: ReactNode }) {
  const [showsMore, setShowsMore] = useState(false);
  const sources = useSources({ later: true }).data?.data;
  const known = useApi("/jobs/filter-values", { live: 15_000, later: true }).data;

  return (
    <search className="flex flex-wrap items-center gap-x-1 gap-y-1.5">
      <JobSearch filter={filter} className="w-full md:mr-2 md:w-80" />
      <Choice filter={filter} name="outcome" label="Outcome" options={OUTCOMES} />
      <Choice
        filter={filter}
        name="source"
        label="Source"
        options={sources?.map(({ slug }) => slug).sort()}
      />
      <Choice filter={filter} name="model" label="Model" options={known?.models} />
      <Choice filter={filter} name="rawEvent" label="Raw event" options={known?.rawEvents} />
      {time ?? <TimeChoice filter={filter} onCustom={() => setShowsMore(true)} />}
      <button type="button" onClick={() => setShowsMore(true)} className={filterLook(false)}>
        <ListFilter className="size-3.5" /> More filters
      </button>
      {filter.isSet && (
        <>
          <FilterChips filter={filter} />
          <button type="button" onClick={filter.clear} className={`${filterLook(false)} ml-auto`}>
            Clear all
          </button>
        </>
      )}
      {showsMore && <MoreFilters filter={filter} onClose={() => setShowsMore(false)} />}
    </search>
  );
}
