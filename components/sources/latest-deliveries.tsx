"use client";

import { LoaderCircle } from "lucide-react";
import Link from "next/link";
import { useState } from "react";
import { apiPath, useApi } from "@/components/ui/api";
import { Badge, VerdictBadge } from "@/components/ui/badge";
import { Card } from "@/components/ui/layout";
import { RelativeTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import { useSteadyRows } from "@/components/ui/use-steady-rows";
import { REASON_TEXT } from "@/lib/common/reason-text";

export function LatestDeliveries({ slug, limit }: { slug: string; limit: number }) {
  const query = useApi(apiPath("/deliveries", { source: slug, limit }), {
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
          <ul aria-label="Latest deliveries" className="@container divide-y text-dense">
            {rows.length === 0 && (
              <li className="flex h-10 items-center gap-2 px-3 text-muted">
                <LoaderCircle className="animate-spin" /> Waiting for the first delivery
              </li>
            )}
            {rows.map((row) => (
              <li key={row.id}>
                <Link
                  prefetch={false}
                  href={`/deliveries/${row.id}`}
                  className="flex min-h-10 @max-lg:flex-wrap items-center gap-x-3 px-3 py-2 -outline-offset-2 hover:bg-subtle/60"
                >
                  <span className="flex w-28 shrink-0">
                    <VerdictBadge verdict={row.verdict} />
                  </span>
                  <span className="@max-lg:order-last @max-lg:w-full min-w-0 @lg:flex-1 @lg:truncate wrap-anywhere">
                    {row.reason ? (
                      REASON_TEXT[row.reason]
                    ) : (
                      <code className="font-mono text-xs">{row.jobId}</code>
                    )}
                  </span>
                  {row.test && <Badge tone="info">test</Badge>}
                  <code className="@max-3xl:hidden w-64 truncate font-mono text-muted text-xs">
                    {row.rawEvent}
                  </code>
                  <span className="ml-auto @lg:w-24 text-right text-muted">
                    <RelativeTime time={row.receivedAt} />
                  </span>
                </Link>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Card>
  );
}
