"use client";

import clsx from "clsx";
import { memo } from "react";
import { countStates, FileBadge } from "@/components/files/file-state";
import { TilePicture } from "@/components/files/tile-picture";
import { Badge, OutcomeBadge } from "@/components/ui/badge";
import { formatCount } from "@/components/ui/format";
import { RelativeTime } from "@/components/ui/relative-time";
import { useKeys } from "@/components/ui/use-keys";
import type { List, RowProps } from "@/components/ui/use-list";
import { metadataValueOf } from "@/lib/jobs/metadata-pairs";
import type { Job } from "@/lib/jobs/schemas";
import { keyOfJob } from "./job-key";
import { textOf } from "./metadata-cell";
import { Amount, Headline, headlineOf, isUnchanged } from "./row-parts";

function absenceOf({ outcome, erasedAt }: Job): string {
  if (erasedAt) return "Erased";
  return outcome === "pending" ? "No output yet" : "No output";
}

/** A name is never cut off on a phone. */
const NAME = "max-lg:wrap-anywhere min-w-0 lg:truncate";

interface TileProps extends RowProps {
  job: Job;
  whoseKey: string | undefined;
}

const Tile = memo(function Tile({ job, whoseKey, className, ...row }: TileProps) {
  const [first, ...others] = job.outputs;
  const more = others.filter(({ role }) => role === "main").length;
  const unkept = countStates(job.outputs).find(({ state }) => state !== "kept");
  const whose = whoseKey ? metadataValueOf(job.metadata, whoseKey) : null;
  const maker = job.model && job.model !== headlineOf(job) ? job.model : job.source;
  return (
    <li
      {...row}
      className={clsx("group min-w-0 scroll-m-16 cursor-pointer rounded-lg outline-offset-4", className)}
    >
      <div className="relative grid aspect-[4/3] place-items-center overflow-hidden rounded-lg bg-subtle ring-offset-2 ring-offset-surface group-hover:ring-2 group-hover:ring-line-strong group-aria-[current=true]:ring-2 group-aria-[current=true]:ring-accent">
        {first ? (
          <TilePicture outputs={job.outputs} />
        ) : (
          <p className="flex flex-col items-center gap-1 text-muted">
            {job.outcome !== "completed" && <OutcomeBadge outcome={job.outcome} />}
            {absenceOf(job)}
          </p>
        )}
        <div className="absolute inset-x-2 top-2 flex flex-wrap gap-1">
          {first && job.outcome !== "completed" && (
            <Badge>
              <OutcomeBadge outcome={job.outcome} />
            </Badge>
          )}
          {unkept && (
            <FileBadge
              state={unkept.state}
              count={unkept.count < job.outputs.length ? unkept.count : undefined}
            />
          )}
          {more > 0 && <Badge className="ml-auto">+{formatCount(more)}</Badge>}
        </div>
      </div>
      <p className="mt-2 truncate text-dense max-lg:wrap-anywhere max-lg:has-[.name]:whitespace-normal">
        <Headline job={job} />
      </p>
      <p className="mt-0.5 flex justify-between gap-2 text-muted">
        <span className={NAME}>{whose === null ? job.jobId : textOf(whose)}</span>
        <RelativeTime time={job.createdAt} />
      </p>
      <p className="flex justify-between gap-2 text-muted tabular-nums">
        <span className={NAME}>{maker}</span>
        <Amount job={job} />
      </p>
    </li>
  );
}, isUnchanged);

/** `whoseKey` is the metadata key that a tile shows. */
export function JobsGallery({ list, whoseKey }: { list: List<Job>; whoseKey: string | undefined }) {
  useKeys({ ArrowRight: () => list.step(1), ArrowLeft: () => list.step(-1) });
  return (
    <ul
      aria-label="Jobs"
      className="grid grid-cols-2 gap-x-3 gap-y-5 p-3 text-xs sm:grid-cols-3 sm:gap-x-4 sm:p-4 lg:grid-cols-5"
    >
      {list.rows.map((job) => (
        <Tile key={keyOfJob(job)} job={job} whoseKey={whoseKey} {...list.rowProps(job)} />
      ))}
    </ul>
  );
}
