"use client";

import { Badge } from "@/components/ui/badge";
import { RelativeTime } from "@/components/ui/relative-time";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import type { List } from "@/components/ui/use-list";
import { formatBytes } from "@/lib/common/format-bytes";
import { REASON_TEXT } from "@/lib/common/reason-text";
import type { DeliveryRow } from "@/lib/deliveries/schemas";

export function DeliveryTable({ list, jobHeading }: { list: List<DeliveryRow>; jobHeading: string }) {
  return (
    <Table label="Deliveries" className="stacked-table">
      <thead>
        <tr>
          <Th className="w-32">Received</Th>
          <Th>Source</Th>
          <Th>Reason</Th>
          <Th>{jobHeading}</Th>
          <Th className="max-lg:hidden">Raw event</Th>
          <Th className="text-right max-md:hidden">Size</Th>
        </tr>
      </thead>
      <tbody>
        {list.rows.map((row) => (
          <Tr key={row.id} {...list.rowProps(row)}>
            <Td className="text-muted">
              <RelativeTime time={row.receivedAt} />
            </Td>
            <Td className="wrap-anywhere md:max-w-48">
              {row.source ?? <span className="text-muted">“{row.sentTo}”</span>}
            </Td>
            <Td className="max-md:order-first max-md:w-full">
              {row.reason && REASON_TEXT[row.reason]}{" "}
              {row.recoveredAt && !row.reason && <Badge tone="good">recovered</Badge>}{" "}
              {row.test && <Badge tone="info">test</Badge>}
            </Td>
            <Td className="max-w-full truncate font-mono text-muted text-xs md:max-w-64">{row.jobId}</Td>
            <Td className="max-w-56 truncate font-mono text-muted text-xs max-lg:hidden">{row.rawEvent}</Td>
            <Td className="whitespace-nowrap text-right text-muted tabular-nums max-md:hidden">
              {formatBytes(row.bodySize)}
            </Td>
          </Tr>
        ))}
      </tbody>
    </Table>
  );
}
