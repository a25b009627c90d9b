"use client";

import clsx from "clsx";
import type { ComponentProps } from "react";
import { countStates, FileBadge } from "@/components/files/file-state";
import { TilePicture } from "@/components/files/tile-picture";
import { Badge, OutcomeBadge } from "@/components/ui/badge";
import { formatCount } from "@/components/ui/format";
import { RelativeTime } from "@/components/ui/relative-time";
import { useKeys } from "@/components/ui/use-keys";
import type { List } from "@/components/ui/use-list";
import type { Job } from "@/lib/jobs/schemas";
import { keyOfJob } from "./job-key";

function absenceOf({ outcome, erasedAt, error }: Job): string {
  if (erasedAt) return "Erased";
  return error?.message ?? (outcome === "pending" ? "No output yet" : "No output");
}

function Tile({ job, className, ...props }: { job: Job } & ComponentProps<"li">) {
  const [first, ...others] = job.outputs;
  const more = others.filter(({ role }) => role === "main").length;
  const unkept = countStates(job.outputs).find(({ state }) => state !== "kept");
  return (
    <li
      {...props}
      className={clsx(
        "min-w-0 scroll-m-16 cursor-pointer overflow-hidden rounded-lg border text-xs hover:border-line-strong aria-[current=true]:border-accent aria-[current=true]:ring-1 aria-[current=true]:ring-accent",
        className,
      )}
    >
      <div className="relative grid aspect-[16/10] place-items-center overflow-hidden bg-subtle">
        {first ? (
          <TilePicture outputs={[first, ...others]} />
        ) : (
          <p className="wrap-anywhere line-clamp-2 px-3 pt-4 text-center text-muted">{absenceOf(job)}</p>
        )}
        <div className="absolute inset-x-2 top-2 flex flex-wrap gap-1">
          {job.outcome !== "completed" && <OutcomeBadge outcome={job.outcome} />}
          {unkept && (
            <FileBadge
              state={unkept.state}
              count={unkept.count < job.outputs.length ? unkept.count : undefined}
            />
          )}
          {more > 0 && <Badge className="ml-auto">+{formatCount(more)}</Badge>}
        </div>
      </div>
      <div className="px-2.5 py-2">
        <p className="truncate font-medium" title={job.model ?? undefined}>
          {job.model ?? job.source}
        </p>
        <p className="flex justify-between gap-2 text-muted">
          <span className="truncate font-mono">{job.jobId}</span>
          <RelativeTime time={job.createdAt} />
        </p>
      </div>
    </li>
  );
}

export function JobsGallery({ list }: { list: List<Job> }) {
  useKeys({ ArrowRight: () => list.step(1), ArrowLeft: () => list.step(-1) });
  return (
    <ul aria-label="Jobs" className="grid grid-cols-2 gap-3 p-3 sm:grid-cols-3 lg:grid-cols-5">
      {list.rows.map((job) => (
        <Tile key={keyOfJob(job)} job={job} {...list.rowProps(job)} />
      ))}
    </ul>
  );
}
