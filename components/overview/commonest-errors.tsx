import type { Query } from "@/components/ui/api";
import { formatCount } from "@/components/ui/format";
import { Card, Section } from "@/components/ui/layout";
import type { Overview } from "@/lib/overview/schemas";
import { RowsLink } from "./tally";

export function CommonestErrors({ errors, query }: Pick<Overview, "errors"> & { query: Query }) {
  return (
    <Section title="Commonest errors">
      <Card flush>
        {errors.length === 0 && (
          <p className="px-3 py-2 text-muted">No job failed with an error in this range.</p>
        )}
        <ol>
          {errors.map(({ error, jobs }) => (
            <li key={error} className="not-first:border-t">
              <RowsLink
                query={{ ...query, outcome: "failed", error }}
                className="flex justify-between gap-4 px-3 py-2 -outline-offset-2"
              >
                <span className="wrap-anywhere line-clamp-2">{error}</span>{" "}
                <span className="font-medium tabular-nums">{formatCount(jobs)}</span>
              </RowsLink>
            </li>
          ))}
        </ol>
      </Card>
    </Section>
  );
}
