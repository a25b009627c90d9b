"use client";

import { LoaderCircle } from "lucide-react";
import { useState } from "react";
import { REASON_TEXT } from "@/components/deliveries/reason-text";
import { apiPath, useApi } from "@/components/ui/api";
import { Badge, VerdictBadge } from "@/components/ui/badge";
import { Card } from "@/components/ui/layout";
import { RelativeTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import { TextLink } from "@/components/ui/text-link";
import { useSteadyRows } from "@/components/ui/use-steady-rows";

export function LatestDeliveries({ slug }: { slug: string }) {
  const query = useApi(apiPath("/deliveries", { source: slug, limit: 5 }), {
    live: true,
  });
  const [isPointedAt, setPointedAt] = useState(false);
  const { rows } = useSteadyRows(query.data?.data, {
    listId: slug,
    keyOf: ({ id }) => id,
    hold: isPointedAt,
  });
  return (
    <Card
      flush
      onPointerMove={(event) => setPointedAt(event.pointerType !== "touch")}
      onPointerLeave={() => setPointedAt(false)}
    >
      <Loaded query={query}>
        {() => (
          <ul aria-label="Latest deliveries" className="divide-y">
            {rows.length === 0 && (
              <li className="flex h-9 items-center gap-2 px-3 text-muted">
                <LoaderCircle className="animate-spin" /> Waiting for the first delivery
              </li>
            )}
            {rows.map((row) => (
              <li key={row.id} className="flex h-9 items-center gap-2 px-3">
                <VerdictBadge verdict={row.verdict} />
                {row.test && <Badge tone="info">test</Badge>}
                <TextLink href={`/deliveries/${row.id}`} className="truncate">
                  {row.reason ? (
                    REASON_TEXT[row.reason]
                  ) : (
                    <code className="font-mono text-xs">{row.jobId}</code>
                  )}
                </TextLink>
                <span className="ml-auto text-muted">
                  <RelativeTime time={row.receivedAt} />
                </span>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Card>
  );
}
