"use client";

import type { UseQueryResult } from "@tanstack/react-query";
import clsx from "clsx";
import { CloudOff, Inbox, LoaderCircle, type LucideIcon, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import type { ApiError } from "./api";
import { TONES, type Tone } from "./badge";
import { Button } from "./button";
import { Notice } from "./notice";

interface Message {
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function StateMessage({
  icon: Icon,
  tone = "neutral",
  title,
  action,
  children,
}: Message & { icon: LucideIcon; tone?: Tone }) {
  return (
    <div
      role={tone === "bad" ? "alert" : undefined}
      className="flex flex-col items-center gap-1 px-4 py-12 text-center"
    >
      <span className={clsx("mb-2 rounded-full p-2.5", TONES[tone])}>
        <Icon className="size-5" />
      </span>
      <p className="font-medium">{title}</p>
      <div className="wrap-anywhere max-w-md text-muted">{children}</div>
      {action && <div className="mt-3 flex gap-2">{action}</div>}
    </div>
  );
}

/** Nothing has arrived or been made yet. */
export function EmptyState(message: Message) {
  return <StateMessage icon={Inbox} tone="info" {...message} />;
}

export function NoMatches({ onClear }: { onClear: () => void }) {
  return (
    <StateMessage
      icon={SearchX}
      title="Nothing matches"
      action={<Button onClick={onClear}>Clear filters</Button>}
    >
      Try a wider time range or fewer filters.
    </StateMessage>
  );
}

export function LoadError({ error, retry }: { error: Error; retry: () => void }) {
  return (
    <StateMessage
      icon={CloudOff}
      tone="bad"
      title="Could not load"
      action={<Button onClick={() => retry()}>Try again</Button>}
    >
      {error.message}
    </StateMessage>
  );
}

export function Loading() {
  return (
    <div role="status" className="flex items-center justify-center gap-2 py-12 text-muted">
      <LoaderCircle className="animate-spin" /> Loading
    </div>
  );
}

/** Shows a query's data once it is there. When a refresh fails the data stays, marked as old. */
export function Loaded<Data>({
  query,
  isSecondary,
  children,
}: {
  query: UseQueryResult<Data, ApiError>;
  /** A part above it already says so when Landfall does not answer. */
  isSecondary?: boolean;

  children: (data: Data) => ReactNode;
}) {
  const { data, error, refetch } = query;
  if (error?.status === 404) {
    return (
      <StateMessage icon={SearchX} title="Not found">
        {error.message}
      </StateMessage>
    );
  }
  if (data === undefined) return error ? <LoadError error={error} retry={refetch} /> : <Loading />;
  return (
    <>
      {error && !(isSecondary && error.status === 0) && (
        <Notice tone="warn" title="This may be out of date">
          {error.message}
        </Notice>
      )}
      {children(data)}
    </>
  );
}
