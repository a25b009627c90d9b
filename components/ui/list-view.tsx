"use client";

import clsx from "clsx";
import { ArrowUp, ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button";
import { Card } from "./layout";
import { Busy, Loaded } from "./states";
import type { List } from "./use-list";

export function Pager({ newer, older }: { newer: (() => void) | null; older: (() => void) | null }) {
  if (!newer && !older) return null;
  return (
    <div className="flex justify-end gap-2">
      <Button size="sm" disabled={!newer} onClick={() => newer?.()}>
        <ChevronLeft /> Newer
      </Button>
      <Button size="sm" disabled={!older} onClick={() => older?.()}>
        Older <ChevronRight />
      </Button>
    </div>
  );
}

/** The frame of a list: its loading, failed and empty states, the rows that wait, and the pager. */
export function ListView<Row>({
  list,
  empty,
  children,
}: {
  list: List<Row>;
  empty: ReactNode;
  children: ReactNode;
}) {
  function content() {
    if (list.rows.length > 0) return children;
    if (list.query.data?.nextCursor) return <Busy label="Searching further back" />;
    return list.newer ? <p className="p-4 text-center text-muted">There is nothing older.</p> : empty;
  }

  return (
    <div className="flex flex-col gap-2">
      <div {...list.containerProps} className="relative">
        {list.waiting > 0 && (
          <Button
            variant="primary"
            size="sm"
            onClick={list.showWaiting}
            className="absolute -top-3 left-1/2 z-10 -translate-x-1/2 shadow"
          >
            <ArrowUp /> Show {list.waiting} new
          </Button>
        )}
        <Card
          flush
          aria-busy={list.query.isPlaceholderData}
          className={clsx(list.query.isPlaceholderData && "cursor-progress")}
        >
          <Loaded query={list.query}>{content}</Loaded>
        </Card>
      </div>
      <Pager newer={list.newer} older={list.older} />
    </div>
  );
}
