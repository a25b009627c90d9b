"use client";

import { CircleAlert, CircleCheck, TriangleAlert, X } from "lucide-react";
import Link from "next/link";
import { useState } from "react";
import { useApi, useApiMutation } from "@/components/ui/api";
import { Button, buttonClass } from "@/components/ui/button";
import { Card } from "@/components/ui/layout";
import { ErrorNotice } from "@/components/ui/notice";
import { Placeholder } from "@/components/ui/placeholder";
import { RelativeTime } from "@/components/ui/relative-time";
import { ShowAll } from "@/components/ui/show-all";
import { Loaded } from "@/components/ui/states";
import type { Concern } from "@/lib/overview/schemas";

export const ATTENTION_PATH = "/overview/attention";

const FIRST_SHOWN = 5;
const MAY_MEND_ITSELF: Concern["kind"][] = ["overdue", "unrecognized", "provider_api", "missed_search"];

/** By where an item leads. The first that matches applies. */
const NEXT_STEPS: [RegExp, string][] = [
  [/^\/rejected/, "See why"],
  [/^\/jobs.*outcome=failed/, "View failed jobs"],
  [/^\/jobs/, "View jobs"],
  [/^\/sources.*missed/, "Review missed jobs"],
  [/^\/sources/, "Check the source"],
  [/^\/destinations.*state=dead/, "Review and resend"],
  [/^\/destinations/, "Check the destination"],
  [/^\/usage/, "View usage"],
  [/^\/settings/, "Check storage"],
];

function ConcernRow({ concern: { id, kind, title, detail, path, at } }: { concern: Concern }) {
  const dismiss = useApiMutation("POST", `/overview/attention/${encodeURIComponent(id)}/dismiss`);
  return (
    <li className="flex flex-wrap items-start border-t hover:bg-subtle/60 sm:items-center">
      <Link
        href={path}
        prefetch={false}
        className="flex min-w-0 flex-1 gap-2.5 py-2.5 pr-1 pl-4 -outline-offset-2"
      >
        {MAY_MEND_ITSELF.includes(kind) ? (
          <TriangleAlert className="mt-0.5 text-warn" />
        ) : (
          <CircleAlert className="mt-0.5 text-bad" />
        )}
        <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-4 gap-y-2">
          <span className="wrap-anywhere min-w-0 flex-1 max-sm:basis-full">
            <span className="mr-1.5 font-medium">{title}</span>{" "}
            <span className="text-muted text-xs">{at && <RelativeTime time={at} />}</span>{" "}
            <span className="block text-dense text-muted">{detail}</span>
          </span>

          <span className={buttonClass({ size: "sm" })}>
            {NEXT_STEPS.find(([page]) => page.test(path))?.[1] ?? "View"}
          </span>
        </span>
      </Link>
      <Button
        size="sm"
        variant="ghost"
        needs="operate"
        busy={dismiss.isPending}
        onClick={() => dismiss.mutate()}
        aria-label={`Dismiss: ${title}`}
        title="Dismiss for everyone, until it happens again"
        className="mr-2 max-sm:mt-2"
      >
        {!dismiss.isPending && <X />}
      </Button>
      {dismiss.error && (
        <div className="w-full px-4 pb-2">
          <ErrorNotice error={dismiss.error} />
        </div>
      )}
    </li>
  );
}

/** The first-run guide tells of rejections itself, and needs no word that all is well. */
export function Attention({ duringFirstRun = false }) {
  const query = useApi(ATTENTION_PATH, { live: 5_000 });
  const [showsAll, setShowsAll] = useState(false);
  const concerns = query.data?.data.filter(({ id }) => !(duringFirstRun && id.startsWith("rejected:"))) ?? [];
  const count = concerns.length;
  if (duringFirstRun && count === 0) return null;
  if (query.isPending) return <Placeholder className="h-10.5" />;
  return (
    <Loaded query={query}>
      {() =>
        count === 0 ? (
          <Card flush className="flex items-center gap-2.5 px-4 py-2.5">
            <CircleCheck className="text-completed" /> Nothing needs attention.
          </Card>
        ) : (
          <Card flush>
            <h2 className="px-4 py-2.5 font-semibold tracking-tight">
              Needs attention <span className="ml-1 font-normal text-muted tabular-nums">{count}</span>
            </h2>
            <ul>
              {concerns.slice(0, showsAll ? undefined : FIRST_SHOWN).map((concern) => (
                <ConcernRow key={concern.id} concern={concern} />
              ))}
            </ul>
            {count > FIRST_SHOWN && (
              <ShowAll count={count} things="items" isOn={showsAll} onChange={setShowsAll} />
            )}
          </Card>
        )
      }
    </Loaded>
  );
}
