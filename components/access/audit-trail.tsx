"use client";

import { X } from "lucide-react";
import { parseAsString, useQueryStates } from "nuqs";
import { apiPath } from "@/components/ui/api";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Hint } from "@/components/ui/hint";
import { Section } from "@/components/ui/layout";
import { RelativeTime } from "@/components/ui/relative-time";
import { EmptyState, NoMatches } from "@/components/ui/states";
import { Td } from "@/components/ui/table";
import type { AuditEntry } from "@/lib/auth/schemas";
import { AuditDetails } from "./audit-details";
import { PagedTable } from "./paged-table";

const FILTERS = { actor: parseAsString, action: parseAsString, target: parseAsString };

/** Destinations and alert channels are both numbered from 1. */
const kindOf = ({ target, action }: AuditEntry) =>
  /^\d+$/.test(target ?? "") ? { action: action.split(".")[0] } : {};

export function AuditTrail() {
  const [filters, setFilters] = useQueryStates(FILTERS, { history: "push" });
  const active = Object.entries(filters).filter(([, value]) => value);

  const filterButton = (name: keyof typeof FILTERS, value: string, text = value, more = {}) => (
    <button
      type="button"
      title={`Only this ${name}: ${value}`}
      className="quiet-link wrap-anywhere min-h-6 text-left"
      onClick={() => setFilters({ [name]: value, ...more })}
    >
      {text}
    </button>
  );

  return (
    <Section
      title="Audit trail"
      description="Who redelivered, recovered, resent or changed something. Click a name or an action to filter by it."
      actions={active.map(([name, value]) => (
        <Button key={name} size="sm" title="Clear this filter" onClick={() => setFilters({ [name]: null })}>
          <span className="max-w-64 truncate">
            {name}: {value}
          </span>{" "}
          <X />
        </Button>
      ))}
    >
      <PagedTable
        path={apiPath("/audit", filters)}
        label="Audit trail"
        columns={["When", "Who", "What"]}
        empty={
          active.length > 0 ? (
            <NoMatches onClear={() => setFilters(null)} />
          ) : (
            <EmptyState title="Nothing has been changed yet">
              Each change made on a page or through the API appears here.
            </EmptyState>
          )
        }
      >
        {(entry) => (
          <>
            <Td className="align-top text-muted md:w-28 md:py-2.75">
              <RelativeTime time={entry.at} />
            </Td>
            <Td className="align-top md:w-1/4 md:py-2">
              {filterButton("actor", entry.actor)}{" "}
              {entry.actorKind !== "member" && <Badge>{entry.actorKind}</Badge>}
              <p className="wrap-anywhere font-mono text-muted text-xs max-md:ml-2 max-md:inline">
                {entry.address}
              </p>
            </Td>
            <Td className="align-top max-md:order-first max-md:w-full md:py-2">
              <span className="mr-2 font-mono text-xs">{filterButton("action", entry.action)}</span>{" "}
              <span className="font-medium">
                {entry.target &&
                  filterButton("target", entry.target, entry.targetName ?? entry.target, kindOf(entry))}
              </span>{" "}
              {!entry.confirmed && (
                <>
                  <Badge tone="warn">unconfirmed</Badge>
                  <Hint about="unconfirmed">
                    It is still under way, or was cut off and may not have happened.
                  </Hint>
                </>
              )}
              <AuditDetails entry={entry} />
            </Td>
          </>
        )}
      </PagedTable>
    </Section>
  );
}
