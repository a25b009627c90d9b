import clsx from "clsx";
import { ArrowDown, ArrowUp } from "lucide-react";
import { Button } from "@/components/ui/button";
import { Select } from "@/components/ui/form";
import { Th } from "@/components/ui/table";
import { COLUMN_NAMES, COLUMNS, type Sort, sortText } from "./figures";
import { groupLabel } from "./group-text";
import type { UsageView } from "./use-usage-view";

interface SortingProps {
  view: UsageView;
  sort: Sort;
}

const columnNamed = (name: string) => COLUMN_NAMES.find((known) => known === name);

function labelOf(name: string): string {
  const column = columnNamed(name);
  return column ? COLUMNS[column].label : groupLabel(name);
}

/** Figures start with the largest, and names with A. */
const firstSort = (name: string) => sortText({ name, descending: Boolean(columnNamed(name)) });
const reversed = (sort: Sort) => sortText({ ...sort, descending: !sort.descending });

export function SortingTh({ view, sort, name }: SortingProps & { name: string }) {
  const isSorted = sort.name === name;
  const Arrow = sort.descending ? ArrowDown : ArrowUp;
  return (
    <Th aria-sort={isSorted ? (sort.descending ? "descending" : "ascending") : undefined}>
      <button
        type="button"
        onClick={() => view.set({ sort: isSorted ? reversed(sort) : firstSort(name) })}
        className={clsx(
          "flex min-h-6 items-center gap-1 hover:text-ink",
          columnNamed(name) && "ml-auto flex-row-reverse",
          isSorted && "text-ink",
        )}
      >
        <span className="max-w-48 truncate first-letter:uppercase">{labelOf(name)}</span>
        {isSorted && <Arrow className="size-3!" />}
      </button>
    </Th>
  );
}

/** Stands in for the column headings where the rows are folded. */
export function SortPicker({ view, sort }: SortingProps) {
  return (
    <div className="flex items-center gap-2 px-3 py-2 lg:hidden">
      <Select
        aria-label="Sort by"
        className="flex-1"
        value={sort.name}
        onChange={(event) => view.set({ sort: firstSort(event.target.value) })}
      >
        {[...view.by, ...COLUMN_NAMES].map((name) => (
          <option key={name} value={name}>
            Sort by {labelOf(name).toLowerCase()}
          </option>
        ))}
      </Select>
      <Button onClick={() => view.set({ sort: reversed(sort) })}>
        {sort.descending ? <ArrowDown /> : <ArrowUp />}
        <span className="max-sm:sr-only">{sort.descending ? "Descending" : "Ascending"}</span>
      </Button>
    </div>
  );
}
