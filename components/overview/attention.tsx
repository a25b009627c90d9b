"use client";

import { ChevronRight, CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import Link from "next/link";
import { useState } from "react";
import { useApi } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Card, Section } from "@/components/ui/layout";
import { RelativeTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import type { Page } from "@/lib/common/schemas";
import type { Concern } from "@/lib/overview/schemas";

const FIRST_SHOWN = 5;
const MAY_MEND_ITSELF: Concern["kind"][] = ["overdue", "unrecognized", "provider_api"];

function ConcernRow({ concern: { kind, title, detail, path, at } }: { concern: Concern }) {
  return (
    <li className="not-first:border-t">
      <Link
        href={path}
        prefetch={false}
        className="flex items-center gap-2.5 px-3 py-2 -outline-offset-2 hover:bg-subtle"
      >
        {MAY_MEND_ITSELF.includes(kind) ? (
          <TriangleAlert className="text-warn" />
        ) : (
          <CircleAlert className="text-bad" />
        )}
        <span className="wrap-anywhere flex min-w-0 flex-1 gap-x-3 max-lg:flex-col">
          <span className="font-medium">{title}</span>{" "}
          <span className="line-clamp-2 flex-1 text-muted lg:line-clamp-1" title={detail ?? undefined}>
            {detail}
          </span>
        </span>
        <span className="text-muted text-xs">{at && <RelativeTime time={at} />}</span>
        <ChevronRight className="text-muted" />
      </Link>
    </li>
  );
}

export function Attention() {
  const query = useApi<Page<Concern>>("/overview/attention", { live: 5_000 });
  const [showsAll, setShowsAll] = useState(false);
  const count = query.data?.data.length ?? 0;
  return (
    <Section
      title="Needs attention now"
      actions={
        count > FIRST_SHOWN && (
          <Button size="sm" onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? "Show fewer" : `Show all ${count}`}
          </Button>
        )
      }
    >
      <Card flush>
        <Loaded query={query}>
          {({ data }) =>
            data.length === 0 ? (
              <p className="flex items-center gap-2.5 px-3 py-2">
                <CircleCheck className="text-good" /> Nothing. No recent rejections, late jobs, dead forwards
                or open alerts.
              </p>
            ) : (
              <ul>
                {data.slice(0, showsAll ? undefined : FIRST_SHOWN).map((concern) => (
                  <ConcernRow key={`${concern.kind} ${concern.path}`} concern={concern} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </Card>
    </Section>
  );
}
