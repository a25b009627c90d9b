"use client";

import { Badge } from "@/components/ui/badge";
import { RelativeTime } from "@/components/ui/relative-time";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import type { List } from "@/components/ui/use-list";
import { formatBytes } from "@/lib/common/format-bytes";
import type { DeliveryRow } from "@/lib/deliveries/schemas";
import { REASON_TEXT } from "./reason-text";

export function DeliveryTable({ list, jobHeading }: { list: List<DeliveryRow>; jobHeading: string }) {
  return (
    <Table label="Deliveries">
      <thead>
        <tr>
          <Th className="w-24">Received</Th>
          <Th>Source</Th>
          <Th>Reason</Th>
          <Th className="max-sm:hidden">{jobHeading}</Th>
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
            <Td className="max-w-28 truncate sm:max-w-40">
              {row.source ?? <span className="text-muted">“{row.sentTo}”</span>}
            </Td>
            <Td>
              {row.reason && REASON_TEXT[row.reason]}{" "}
              {row.recoveredAt && !row.reason && <Badge tone="good">recovered</Badge>}{" "}
              {row.test && <Badge tone="info">test</Badge>}
            </Td>
            <Td className="max-w-64 truncate font-mono text-xs max-sm:hidden">{row.jobId}</Td>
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
