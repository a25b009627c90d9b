"use client";

import { CircleAlert, CircleCheck } from "lucide-react";
import Link from "next/link";
import { apiPath } from "@/components/ui/api";
import { formatDuration } from "@/components/ui/format";
import { Card, Section } from "@/components/ui/layout";
import { Pager } from "@/components/ui/list-view";
import { RelativeTime } from "@/components/ui/relative-time";
import { EmptyState, Loaded } from "@/components/ui/states";
import { usePaged } from "@/components/ui/use-paged";
import type { Alert } from "@/lib/alerts/schemas";

const TITLES = { open: "Still open", cleared: "Cleared" };

function AlertRow({ alert: { title, detail, path, startedAt, clearedAt } }: { alert: Alert }) {
  return (
    <li>
      <Link
        href={path}
        prefetch={false}
        className="flex gap-2.5 px-4 py-2.5 -outline-offset-2 hover:bg-subtle/60"
      >
        {clearedAt ? (
          <CircleCheck className="mt-0.5 text-muted" />
        ) : (
          <CircleAlert className="mt-0.5 text-bad" />
        )}
        <span className="flex min-w-0 flex-1 flex-wrap gap-x-4">
          <span className="wrap-anywhere min-w-0 flex-1 basis-72">
            <span className="block font-medium">{title}</span>{" "}
            <span className="block text-dense text-muted">{detail}</span>
          </span>
          <span className="text-muted text-xs/5">
            Started <RelativeTime time={startedAt} />
            {clearedAt && `, lasted ${formatDuration(Date.parse(clearedAt) - Date.parse(startedAt))}`}
          </span>
        </span>
      </Link>
    </li>
  );
}

/** An open alert is listed even if it was dismissed from the Overview. */
export function AlertList({ state }: { state: keyof typeof TITLES }) {
  const { query, newer, older } = usePaged(apiPath(`/alerts`, { state, limit: 20 }), { live: 5_000 });
  if (state === "open" && !query.error && !newer && !query.data?.data.length) return null;
  return (
    <Section title={TITLES[state]}>
      <Card flush>
        <Loaded query={query}>
          {({ data }) =>
            data.length === 0 ? (
              <EmptyState title="None so far">
                Landfall raises an alert when a model, source or destination is in trouble, when jobs are late
                or files are at risk, and when spend passes your daily limit.
              </EmptyState>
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
