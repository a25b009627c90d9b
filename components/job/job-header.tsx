"use client";

import clsx from "clsx";
import { useState } from "react";
import { OutcomeBadge } from "@/components/ui/badge";
import { PageHeader } from "@/components/ui/layout";
import type { Job } from "@/lib/jobs/schemas";
import { JobActions } from "./job-actions";

const LONG_PROMPT = { letters: 280, lines: 3 };

function Prompt({ text }: { text: string }) {
  const [isWhole, setWhole] = useState(false);
  const isLong = text.length > LONG_PROMPT.letters || text.split("\n").length > LONG_PROMPT.lines;
  return (
    <div className="min-w-0 max-w-3xl">
      <p
        className={clsx("wrap-anywhere whitespace-pre-wrap text-muted", isLong && !isWhole && "line-clamp-2")}
      >
        <span className="sr-only">Prompt: </span>
        {text}
      </p>
      {isLong && (
        <button
          type="button"
          aria-expanded={isWhole}
          onClick={() => setWhole(!isWhole)}
          className="quiet-link min-h-6 font-medium text-dense"
        >
          {isWhole ? "Show less" : "Show the whole prompt"}
        </button>
      )}
    </div>
  );
}

interface JobHeaderProps {
  title: string;
  isPage: boolean;
  /** Left out while it is unknown. */
  job?: Job;
}

export function JobHeader({ title, isPage, job }: JobHeaderProps) {
  return (
    <div className="grid @xl:grid-cols-[minmax(0,1fr)_auto] grid-cols-1 items-end gap-x-4 gap-y-1">
      {isPage ? (
        <>
          <title>{`${title} · Landfall`}</title>
          <PageHeader title={title} back={{ label: "Jobs", href: "/jobs" }} />
        </>
      ) : (
        <h2 className="wrap-anywhere self-center font-semibold text-lg tracking-tight">{title}</h2>
      )}
      {job && (
        <>
          <div className="@max-xl:order-last @max-xl:mt-2">
            <JobActions job={job} />
          </div>
          <div className="col-span-full flex flex-wrap gap-x-4 gap-y-1">
            <p className="flex min-h-5 min-w-0 flex-wrap items-center gap-x-2 self-start">
              <OutcomeBadge outcome={job.outcome} />
              <span className="wrap-anywhere font-mono text-muted text-xs empty:hidden">{job.rawEvent}</span>
            </p>
            {job.prompt && <Prompt text={job.prompt} />}
          </div>
        </>
      )}
    </div>
  );
}
