"use client";

import { BellRing, Check } from "lucide-react";
import { apiPath } from "@/components/ui/api";
import { Badge } from "@/components/ui/badge";
import { formatDuration } from "@/components/ui/format";
import { Card, Section } from "@/components/ui/layout";
import { Pager } from "@/components/ui/list-view";
import { RelativeTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import { TextLink } from "@/components/ui/text-link";
import { usePaged } from "@/components/ui/use-paged";
import type { Alert } from "@/lib/alerts/schemas";

const TEXT = {
  open: {
    title: "Open alerts",
    description:
      "Landfall watches for a failing model or destination, a source that keeps rejecting signed requests or falls silent, overdue or missed jobs, files at risk, a full disk, and spend over your daily limit.",
    empty: "No alert is open.",
  },
  cleared: { title: "Past alerts", description: undefined, empty: "None so far." },
};

function AlertRow({ alert: { title, detail, path, startedAt, clearedAt } }: { alert: Alert }) {
  return (
    <li className="flex flex-wrap items-start gap-x-3 gap-y-1 px-3 py-2">
      {clearedAt ? (
        <Badge icon={Check}>cleared</Badge>
      ) : (
        <Badge tone="bad" icon={BellRing}>
          open
        </Badge>
      )}
      <div className="wrap-anywhere min-w-0 flex-1 basis-56">
        <TextLink href={path} className="font-medium">
          {title}
        </TextLink>
        <p className="text-muted">{detail}</p>
      </div>
      <p className="text-muted text-xs/5">
        Started <RelativeTime time={startedAt} />
        {clearedAt && `, lasted ${formatDuration(Date.parse(clearedAt) - Date.parse(startedAt))}`}
      </p>
    </li>
  );
}

export function AlertList({ state }: { state: keyof typeof TEXT }) {
  const { query, newer, older } = usePaged(apiPath(`/alerts`, { state, limit: 20 }), { live: 5_000 });
  const { empty, ...heading } = TEXT[state];
  return (
    <Section {...heading}>
      <Card flush>
        <Loaded query={query}>
          {({ data }) =>
            data.length === 0 ? (
              <p className="px-3 py-2 text-muted">{empty}</p>
            ) : (
              <ul className="divide-y">
                {data.map((alert) => (
                  <AlertRow key={alert.id} alert={alert} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </Card>
      <Pager newer={newer} older={older} />
    </Section>
  );
}
