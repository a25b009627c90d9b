"use client";

import clsx from "clsx";
import { Plus } from "lucide-react";
import Link from "next/link";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Card, PageHeader } from "@/components/ui/layout";
import { Pager } from "@/components/ui/list-view";
import { RelativeTime } from "@/components/ui/relative-time";
import { EmptyState, Loaded } from "@/components/ui/states";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { usePaged } from "@/components/ui/use-paged";
import type { Destination } from "@/lib/forwarding/schemas";
import { AddDestination } from "./add-destination";
import { Backlog, DestinationStatus, filterText } from "./destination-status";
import { RecentForwards } from "./recent-forwards";

function Row({ destination }: { destination: Destination }) {
  const { id, name, url, lastDeliveredAt } = destination;
  return (
    <Tr>
      <Td className="wrap-anywhere w-full md:w-3/10 md:py-2.5">
        <Link prefetch={false} href={`/destinations/${id}`} className="quiet-link font-medium text-sm">
          {name}
        </Link>
        <p className="line-clamp-2 font-mono text-muted text-xs">{url}</p>
      </Td>
      <Td className="max-md:flex-1 md:w-1/5 md:py-2.5">
        <DestinationStatus destination={destination} />
        <Backlog destination={destination} />
      </Td>
      <Td className="max-md:hidden">
        <RecentForwards states={destination.latestStates} />
      </Td>
      <Td className="wrap-anywhere text-muted max-lg:hidden">{filterText(destination)}</Td>
      <Td className={clsx("self-start text-right text-muted", !lastDeliveredAt && "max-md:hidden")}>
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
        description="Where Landfall forwards finished jobs. Your app gets the same signed JSON, whichever the provider."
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
                Add your app's URL, and Landfall posts each finished job to it. If your app is down, Landfall
                retries for three days.
              </EmptyState>
            ) : (
              <Table label="Destinations" className="stacked-table">
                <thead>
                  <tr>
                    <Th>Name</Th>
                    <Th>State</Th>
                    <Th>Latest forwards</Th>
                    <Th className="max-lg:hidden">Receives</Th>
                    <Th className="text-right">Last delivered</Th>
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
