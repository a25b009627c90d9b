"use client";

import clsx from "clsx";
import { ListFilter, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useSources } from "@/components/sources/use-sources";
import { useApi } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Select } from "@/components/ui/form";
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

const look = (isSet: unknown) =>
  clsx("truncate max-sm:w-[calc(50%-0.25rem)] sm:w-36", isSet ? "font-medium" : "text-muted");

function Choice({ filter, name, label, options = [] }: ChoiceProps) {
  // Several, from a link, show as one choice.
  const value = filter.values[name].join(" or ");
  return (
    <Select
      aria-label={label}
      value={value}
      onChange={(event) => filter.set({ [name]: given(event.target.value) })}
      className={look(value)}
    >
      <option value="">Any {label.toLowerCase()}</option>
      {[...new Set([...options, value])].filter(Boolean).map((option) => (
        <option key={option} value={option}>
          {option}
        </option>
      ))}
    </Select>
  );
}

/** `time` takes the place of the choice of time range. */
export function FilterBar({ filter, time }: { filter: JobFilterState; time?: ReactNode }) {
  const [showsMore, setShowsMore] = useState(false);
  const sources = useSources().data?.data;
  const known = useApi("/jobs/filter-values", { live: 15_000 }).data;

  return (
    <search className="flex flex-col gap-2">
      <div className="flex flex-wrap gap-2">
        <JobSearch filter={filter} className="flex-1 basis-full xl:basis-72" />
        <Choice
          filter={filter}
          name="source"
          label="Source"
          options={sources?.map(({ slug }) => slug).sort()}
        />
        <Choice filter={filter} name="outcome" label="Outcome" options={OUTCOMES} />
        <Choice filter={filter} name="rawEvent" label="Raw event" options={known?.rawEvents} />
        <Choice filter={filter} name="model" label="Model" options={known?.models} />
        {time ?? <TimeChoice filter={filter} onCustom={() => setShowsMore(true)} className={look} />}
        <Button onClick={() => setShowsMore(true)} className="max-sm:flex-1">
          <ListFilter /> More filters
        </Button>
      </div>
      {filter.isSet && (
        <div className="flex flex-wrap items-center gap-1.5">
          <FilterChips filter={filter} />
          <Button variant="ghost" size="sm" onClick={filter.clear}>
            <X /> Clear all
          </Button>
        </div>
      )}
      {showsMore && <MoreFilters filter={filter} onClose={() => setShowsMore(false)} />}
    </search>
  );
}
