"use client";

import { LoaderCircle } from "lucide-react";
import Link from "next/link";
import { apiPath, useApi } from "@/components/ui/api";
import { Badge, VerdictBadge } from "@/components/ui/badge";
import { Card } from "@/components/ui/layout";
import { RelativeTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { usePointed } from "@/components/ui/use-pointed";
import { useSteadyRows } from "@/components/ui/use-steady-rows";
import { REASON_TEXT } from "@/lib/common/reason-text";
import type { DeliveryRow } from "@/lib/deliveries/schemas";

function Row({
  delivery: { id, verdict, rawEvent, reason, jobId, test, receivedAt },
}: {
  delivery: DeliveryRow;
}) {
  return (
    <Tr>
      <Td>
        <VerdictBadge verdict={verdict} />
      </Td>
      <Td className="wrap-anywhere font-mono text-muted text-xs md:@max-2xl:hidden">{rawEvent}</Td>
      <Td className="wrap-anywhere max-md:order-last max-md:w-full">
        <Link prefetch={false} href={`/deliveries/${id}`} className="quiet-link">
          {reason ? REASON_TEXT[reason] : <code className="font-mono text-xs">{jobId}</code>}
        </Link>{" "}
        {test && <Badge tone="info">test</Badge>}
      </Td>
      <Td className="ml-auto text-right text-muted">
        <RelativeTime time={receivedAt} />
      </Td>
    </Tr>
  );
}

export function LatestDeliveries({ slug, limit }: { slug: string; limit: number }) {
  const query = useApi(apiPath("/deliveries", { source: slug, limit }), {
    live: true,
  });
  const [hold, pointer] = usePointed();
  const { rows } = useSteadyRows(query.data?.data, {
    listId: slug,
    keyOf: ({ id }) => id,
    hold,
  });
  return (
    <Card flush className="@container" {...pointer}>
      <Loaded query={query}>
        {() =>
          rows.length === 0 ? (
            <p className="flex h-10 items-center gap-2 px-3 text-dense text-muted">
              <LoaderCircle className="animate-spin" /> Waiting for the first delivery
            </p>
          ) : (
            <Table label="Latest deliveries" className="stacked-table">
              <thead>
                <tr>
                  <Th className="w-32">Verdict</Th>
                  <Th className="w-1/5 @max-2xl:hidden">Raw event</Th>
                  <Th>Job, or what was wrong</Th>
                  <Th className="w-0 text-right">Received</Th>
                </tr>
              </thead>
              <tbody>
                {rows.map((row) => (
                  <Row key={row.id} delivery={row} />
                ))}
              </tbody>
            </Table>
          )
        }
      </Loaded>
    </Card>
  );
}
