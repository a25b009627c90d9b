"use client";

import { Plus } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Card, PageHeader } from "@/components/ui/layout";
import { Pager } from "@/components/ui/list-view";
import { RelativeTime } from "@/components/ui/relative-time";
import { EmptyState, Loaded } from "@/components/ui/states";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { TextLink } from "@/components/ui/text-link";
import { usePaged } from "@/components/ui/use-paged";
import type { Destination } from "@/lib/forwarding/schemas";
import { AddDestination } from "./add-destination";
import { cappedCount, DestinationStatus, filterText } from "./destination-status";

const COUNTED = ["pending", "retrying", "dead"] as const;

function Row({ destination }: { destination: Destination }) {
  const { id, name, url, counts, lastDeliveredAt } = destination;
  return (
    <Tr>
      <Td className="w-2/3 min-w-40 max-w-0 py-2 sm:w-1/3">
        <TextLink href={`/destinations/${id}`} className="block truncate font-medium">
          {name}
        </TextLink>
        <p className="truncate font-mono text-muted text-xs">{url}</p>
      </Td>
      <Td>
        <DestinationStatus destination={destination} />
      </Td>
      <Td className="text-muted max-lg:hidden">{filterText(destination)}</Td>
      {COUNTED.map((state) => (
        <Td key={state} className="text-right tabular-nums max-sm:hidden">
          {counts[state] > 0 ? (
            <TextLink href={`/destinations/${id}?state=${state}`}>{cappedCount(counts[state])}</TextLink>
          ) : (
            <span className="text-muted">0</span>
          )}
        </Td>
      ))}
      <Td className="text-right text-muted max-sm:hidden">
        {lastDeliveredAt ? <RelativeTime time={lastDeliveredAt} /> : "never"}
      </Td>
    </Tr>
  );
}

export function DestinationList() {
  const { query, newer, older } = usePaged("/destinations");
  const [isAdding, setAdding] = useState(false);
  return (
    <>
      <PageHeader
        title="Destinations"
        description="Your app's endpoints. They get finished jobs in one shape and with one signature scheme."
        actions={
          <Button variant="primary" needs="admin" onClick={() => setAdding(true)}>
            <Plus /> Add a destination
          </Button>
        }
      />
      <Card flush>
        <Loaded query={query}>
          {({ data }) =>
            data.length === 0 ? (
              <EmptyState title="No destinations yet">
                Add your app's URL, and Landfall posts each job there as it finishes, retrying for three days.
              </EmptyState>
            ) : (
              <Table label="Destinations">
                <thead>
                  <tr>
                    <Th>Name</Th>
                    <Th>Status</Th>
                    <Th className="max-lg:hidden">Filters</Th>
                    {COUNTED.map((state) => (
                      <Th key={state} className="text-right capitalize max-sm:hidden">
                        {state}
                      </Th>
                    ))}
                    <Th className="text-right max-sm:hidden">Last delivered</Th>
                  </tr>
                </thead>
                <tbody>
                  {data.map((destination) => (
                    <Row key={destination.id} destination={destination} />
                  ))}
                </tbody>
              </Table>
            )
          }
        </Loaded>
      </Card>
      <Pager newer={newer} older={older} />
      {isAdding && <AddDestination onClose={() => setAdding(false)} />}
    </>
  );
}
