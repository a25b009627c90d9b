"use client";

import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import Link from "next/link";
import { useState } from "react";
import { useApi, useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Card, Section } from "@/components/ui/layout";
import { ErrorNotice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import type { Concern } from "@/lib/overview/schemas";

const FIRST_SHOWN = 5;
const MAY_MEND_ITSELF: Concern["kind"][] = ["overdue", "unrecognized", "provider_api", "missed_search"];

function ConcernRow({ concern: { id, kind, title, detail, path, at } }: { concern: Concern }) {
  const dismiss = useApiMutation("POST", `/overview/attention/${encodeURIComponent(id)}/dismiss`);
  return (
    <li className="flex flex-wrap items-center not-first:border-t hover:bg-subtle">
      <Link
        href={path}
        prefetch={false}
        className="flex min-w-0 flex-1 items-center gap-2.5 px-3 py-2 -outline-offset-2"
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
        <span className="text-muted text-xs max-sm:hidden">{at && <RelativeTime time={at} />}</span>
      </Link>
      <Button
        size="sm"
        variant="ghost"
        needs="operate"
        busy={dismiss.isPending}
        // The second click of a double one would fall on the row that has moved up.
        onClick={({ detail: clicks }) => clicks < 2 && dismiss.mutate()}
        aria-label={`Dismiss: ${title}`}
        title="Hide this for everyone, until it happens again"
        className="mr-2"
      >
        Dismiss
      </Button>
      {dismiss.error && (
        <div className="w-full px-3 pb-2">
          <ErrorNotice error={dismiss.error} />
        </div>
      )}
    </li>
  );
}

/** The first-run guide tells of rejections itself, and needs no word that all is well. */
export function Attention({ duringFirstRun = false }) {
  const query = useApi("/overview/attention", { live: 5_000 });
  const [showsAll, setShowsAll] = useState(false);
  const concerns = query.data?.data.filter(({ id }) => !(duringFirstRun && id.startsWith("rejected:"))) ?? [];
  const count = concerns.length;
  if (duringFirstRun && count === 0) return null;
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
          {() =>
            count === 0 ? (
              <p className="flex items-center gap-2.5 px-3 py-2">
                <CircleCheck className="text-good" /> Nothing needs attention.
              </p>
            ) : (
              <ul>
                {concerns.slice(0, showsAll ? undefined : FIRST_SHOWN).map((concern) => (
                  <ConcernRow key={concern.id} concern={concern} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </Card>
    </Section>
  );
}
