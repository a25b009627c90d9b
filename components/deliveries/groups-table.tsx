"use client";

import { Button } from "@/components/ui/button";
import { formatCount } from "@/components/ui/format";
import { Card } from "@/components/ui/layout";
import { RelativeTime } from "@/components/ui/relative-time";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { formatBytes } from "@/lib/common/format-bytes";
import type { DeliveryGroup } from "@/lib/deliveries/schemas";
import { REASON_TEXT } from "./reason-text";

interface GroupsTableProps {
  groups: DeliveryGroup[];
  isChosen: (group: DeliveryGroup) => boolean;
  onChoose: (group: DeliveryGroup) => void;
}

export function GroupsTable({ groups, isChosen, onChoose }: GroupsTableProps) {
  // The largest first, but only by order of magnitude, so that rows keep their place as deliveries come.
  const magnitude = ({ count }: DeliveryGroup) => String(count).length;
  const keyOf = ({ source, reason }: DeliveryGroup) => `${source ?? "~"} ${reason}`;
  const rows = groups.toSorted((a, b) => magnitude(b) - magnitude(a) || (keyOf(a) < keyOf(b) ? -1 : 1));
  return (
    <Card flush>
      <Table label="Problems">
        <thead>
          <tr>
            <Th className="max-sm:hidden">Source</Th>
            <Th className="w-full">Problem</Th>
            <Th className="text-right">Deliveries</Th>
            <Th className="max-md:hidden">First</Th>
            <Th className="max-sm:hidden">Last</Th>
            <Th>
              <span className="sr-only">Action</span>
            </Th>
          </tr>
        </thead>
        <tbody>
          {rows.map((group) => (
            <Tr key={keyOf(group)} aria-current={isChosen(group)} onClick={() => onChoose(group)}>
              <Td className="whitespace-nowrap font-medium max-sm:hidden">
                {group.source ?? <span className="font-normal text-muted">none</span>}
              </Td>
              <Td>
                {group.source && <span className="font-medium sm:hidden">{group.source}: </span>}
                {REASON_TEXT[group.reason]}
                <code className="ml-2 font-mono text-muted text-xs max-lg:hidden">{group.reason}</code>
              </Td>
              <Td
                className="whitespace-nowrap text-right tabular-nums"
                title={group.bytes ? `${formatBytes(group.bytes)} of the budget` : undefined}
              >
                {formatCount(group.count)}
                {!group.countIsExact && "+"}
                {group.evicted > 0 && (
                  <div className="text-warn text-xs">and {formatCount(group.evicted)} evicted</div>
                )}
              </Td>
              <Td className="text-muted max-md:hidden">
                {group.firstAt && <RelativeTime time={group.firstAt} />}
              </Td>
              <Td className="text-muted max-sm:hidden">
                {group.lastAt && <RelativeTime time={group.lastAt} />}
              </Td>
              <Td>{group.latestId && <Button size="sm">See why</Button>}</Td>
            </Tr>
          ))}
        </tbody>
      </Table>
    </Card>
  );
}
