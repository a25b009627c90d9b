"use client";

import { type ComponentProps, useState } from "react";
import { Button } from "@/components/ui/button";
import { formatCount } from "@/components/ui/format";
import { Card } from "@/components/ui/layout";
import { RelativeTime, useClock } from "@/components/ui/relative-time";
import { ShowAll } from "@/components/ui/show-all";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { formatBytes } from "@/lib/common/format-bytes";
import { REASON_TEXT } from "@/lib/common/reason-text";
import type { DeliveryGroup } from "@/lib/deliveries/schemas";
import { USUAL_FIX } from "./reason-text";

interface GroupsTableProps {
  groups: DeliveryGroup[];
  isChosen: (group: DeliveryGroup) => boolean;
  onChoose: (group: DeliveryGroup) => void;
}

const FIRST_SHOWN = 5;
const HOUR_MS = 3_600_000;

const keyOf = ({ source, reason }: DeliveryGroup) => `${source ?? "~"} ${reason}`;

function GroupRow({ group, ...row }: { group: DeliveryGroup } & ComponentProps<typeof Tr>) {
  const { source, reason, count, countIsExact, bytes, evicted, firstAt, lastAt, latestId } = group;
  return (
    <Tr {...row}>
      <Td className="max-md:w-full md:py-2">
        <p className="font-medium">{REASON_TEXT[reason]}</p>
        <p className="text-muted text-xs">{USUAL_FIX[reason]}</p>
      </Td>
      <Td className="wrap-anywhere md:w-1/6">{source ?? <span className="text-muted">no source</span>}</Td>
      <Td className="text-right tabular-nums" title={bytes ? `${formatBytes(bytes)} kept` : undefined}>
        {formatCount(count)}
        {!countIsExact && "+"}
        <span className="text-muted md:hidden"> kept</span>
        {evicted > 0 && <div className="text-warn text-xs">and {formatCount(evicted)} dropped for space</div>}
      </Td>
      <Td className="text-muted max-lg:hidden">{firstAt && <RelativeTime time={firstAt} />}</Td>
      <Td className="text-muted">{lastAt && <RelativeTime time={lastAt} />}</Td>
      <Td className="ml-auto md:w-0">{latestId && <Button size="sm">See why</Button>}</Td>
    </Tr>
  );
}

export function GroupsTable({ groups, isChosen, onChoose }: GroupsTableProps) {
  const [showsAll, setShowsAll] = useState(false);
  const yesterday = useClock((now) => now - (now % HOUR_MS) - 24 * HOUR_MS);
  // The recent first, then the largest. Both coarsely, so that rows keep their place as deliveries come.
  const isRecent = ({ lastAt }: DeliveryGroup) => Number(Date.parse(lastAt ?? "") > yesterday);
  const magnitude = ({ count }: DeliveryGroup) => String(count).length;
  const endedAt = (group: DeliveryGroup) => (isRecent(group) ? 0 : Date.parse(group.lastAt ?? "") || 0);
  const rows = groups
    .toSorted(
      (a, b) =>
        isRecent(b) - isRecent(a) ||
        magnitude(b) - magnitude(a) ||
        endedAt(b) - endedAt(a) ||
        (keyOf(a) < keyOf(b) ? -1 : 1),
    )
    .filter((group, place) => showsAll || place < FIRST_SHOWN || isChosen(group));
  return (
    <Card flush>
      <Table label="Problems" className="stacked-table">
        <thead>
          <tr>
            <Th>Problem</Th>
            <Th>Source</Th>
            <Th className="text-right">Deliveries</Th>
            <Th className="max-lg:hidden">First</Th>
            <Th>Latest</Th>
            <Th>
              <span className="sr-only">Action</span>
            </Th>
          </tr>
        </thead>
        <tbody>
          {rows.map((group) => (
            <GroupRow
              key={keyOf(group)}
              group={group}
              aria-current={isChosen(group)}
              onClick={() => onChoose(group)}
            />
          ))}
        </tbody>
      </Table>
      {groups.length > FIRST_SHOWN && (
        <ShowAll count={groups.length} things="problems" isOn={showsAll} onChange={setShowsAll} />
      )}
    </Card>
  );
}
