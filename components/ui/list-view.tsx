"use client";

import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { ArrowUp, ChevronLeft, ChevronRight, ChevronsLeft } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { Button } from "./button";
import { Card } from "./layout";
import { ErrorNotice } from "./notice";
import { Loaded } from "./states";
import type { List } from "./use-list";

type Turn = (() => void | Promise<void>) | null;

function showTop(list: Element | null | undefined) {
  if (list && list.getBoundingClientRect().top < 0) list.scrollIntoView();
}

/** Put it last in the element that holds the list, whose top a new page opens at. */
export function Pager({ newest, newer, older }: { newest?: Turn; newer: Turn; older: Turn }) {
  const ref = useRef<HTMLDivElement>(null);
  const turning = useMutation({
    async mutationFn(turn: Turn) {
      const list = ref.current?.parentElement;
      await turn?.();
      showTop(list);
    },
  });
  if (!newer && !older) return null;
  return (
    <div ref={ref} className="flex flex-wrap items-center justify-end gap-2">
      <ErrorNotice error={turning.error} />
      {newest && (
        <Button size="sm" variant="ghost" onClick={() => turning.mutate(newest)}>
          <ChevronsLeft /> Latest
        </Button>
      )}
      <Button size="sm" disabled={!newer} busy={turning.isPending} onClick={() => turning.mutate(newer)}>
        <ChevronLeft /> Newer
      </Button>
      <Button size="sm" disabled={!older} onClick={() => turning.mutate(older)}>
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
    return list.newer ? <p className="p-4 text-center text-muted">There is nothing older.</p> : empty;
  }

  function showWaiting() {
    list.showWaiting();
    showTop(list.containerProps.ref.current);
  }

  // The pager is inside, so that the rows stay held on the way to it.
  return (
    <div {...list.containerProps} className="relative flex flex-col gap-2">
      {list.waiting !== 0 && (
        <div
          className={clsx(
            "sticky top-14 z-10 -mb-2 flex h-0 items-center justify-center",
            list.selectedKey !== null && "md:w-1/3",
          )}
        >
          <Button variant="primary" size="sm" onClick={showWaiting} className="rounded-full! px-3! shadow-md">
            <ArrowUp /> {list.waiting === "all" ? "Refresh the list" : `Show ${list.waiting} new`}
          </Button>
        </div>
      )}
      {/* Clipping, unlike hiding, lets a table's heading stick to the screen. */}
      <Card flush className="overflow-clip!" aria-busy={list.query.isPending}>
        <Loaded query={list.query}>{content}</Loaded>
      </Card>
      <Pager newest={list.newest} newer={list.newer} older={list.older} />
    </div>
  );
}
