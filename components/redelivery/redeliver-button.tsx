"use client";

import { ChevronDown } from "lucide-react";
import { type SyntheticEvent, useState } from "react";
import { useSourceApi } from "@/components/polling/use-source-api";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Directions, type JobProps } from "./directions";
import { RedeliveryBadge } from "./redelivery-state";
import { useRedelivery } from "./use-redelivery";

const keepFromRow = (event: SyntheticEvent) => event.stopPropagation();

/** One click asks the provider. Whatever needs a sentence, and the other direction, is in a dialog. */
function InRow(job: JobProps) {
  const [open, setOpen] = useState(false);
  const api = useSourceApi(job.source);
  const progress = useRedelivery(job.source, job.jobId, open);
  const { request, latest } = progress;

  function ask() {
    if (api && api.access !== "ready") return setOpen(true);
    request.mutate(undefined, { onSettled: (reply) => reply?.method !== "redeliver" && setOpen(true) });
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only keeps events from the row
    <div
      onClick={keepFromRow}
      onKeyDown={(event) => open && keepFromRow(event)}
      className="inline-flex items-center gap-2"
    >
      <span role="status" className="flex empty:absolute">
        {request.data && latest && <RedeliveryBadge state={latest.state} />}
      </span>
      <span className="inline-flex">
        <Button
          size="sm"
          needs="operate"
          busy={request.isPending}
          onClick={ask}
          title={api && `Redeliver from ${api.providerLabel}`}
          className="rounded-r-none"
        >
          Redeliver
        </Button>
        <Button
          size="sm"
          aria-label="Choose a direction"
          aria-haspopup="dialog"
          onClick={() => setOpen(true)}
          className="-ml-px rounded-l-none px-1!"
        >
          <ChevronDown />
        </Button>
      </span>
      <Dialog open={open} onClose={() => setOpen(false)} title="Redeliver or resend">
        <p className="wrap-anywhere -mt-2 font-mono text-muted text-xs">{job.jobId}</p>
        <Directions {...job} progress={progress} />
      </Dialog>
    </div>
  );
}

function Full(job: JobProps) {
  return <Directions {...job} progress={useRedelivery(job.source, job.jobId, true)} />;
}

/** Works for any id, whether or not Landfall has the job. */
export function RedeliverButton({ compact, ...job }: JobProps & { compact?: boolean }) {
  const Form = compact ? InRow : Full;
  return <Form key={`${job.source}/${job.jobId}`} {...job} />;
}
