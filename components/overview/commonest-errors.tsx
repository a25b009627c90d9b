import { useState } from "react";
import type { Query } from "@/components/ui/api";
import { formatCount } from "@/components/ui/format";
import { Card } from "@/components/ui/layout";
import { RowsLink } from "@/components/ui/rows-link";
import { ShowAll } from "@/components/ui/show-all";
import type { Overview } from "@/lib/overview/schemas";

const FIRST_ROWS = 4;

export function CommonestErrors({ errors, query }: Pick<Overview, "errors"> & { query: Query }) {
  const [showsAll, setShowsAll] = useState(false);
  if (errors.length === 0) return null;
  return (
    <Card flush className="flex grow flex-col text-dense">
      <h3 className="px-3 pt-2.5 pb-1 font-medium text-muted text-xs">Most common errors</h3>
      <ol className="pb-1">
        {errors.slice(0, showsAll ? undefined : FIRST_ROWS).map(({ error, jobs }) => (
          <li key={error}>
            <RowsLink
              query={{ ...query, outcome: "failed", error }}
              className="flex justify-between gap-4 px-3 py-1.25 no-underline! -outline-offset-2 hover:bg-subtle/60"
            >
              <span className="wrap-anywhere line-clamp-2">{error}</span>{" "}
              <span className="font-medium tabular-nums">{formatCount(jobs)}</span>
            </RowsLink>
          </li>
        ))}
      </ol>
      {errors.length > FIRST_ROWS && (
        <ShowAll count={errors.length} things="errors" isOn={showsAll} onChange={setShowsAll} />
      )}
    </Card>
  );
}
