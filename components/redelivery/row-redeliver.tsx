"use client";

import { useEffect, useEffectEvent, useState } from "react";
import { useApi } from "@/components/ui/api";
import { Dialog } from "@/components/ui/dialog";
import { useMay } from "@/components/ui/me";
import type { Job } from "@/lib/jobs/schemas";
import { ViewerNote } from "./direction";
import { FromProvider } from "./from-provider";
import { ToApp } from "./to-app";
import { useRedelivery } from "./use-redelivery";

const STATES = {
  requested: ["requested", "text-muted"],
  arrived: ["arrived", "text-good"],
  polled: ["polled", "text-good"],
  rejected: ["webhook rejected", "text-bad"],
  nothing_came: ["nothing came", "text-warn"],
  failed: ["not redelivered", "text-bad"],
} as const;

/** A new object for each press. */
interface Press {
  asks: boolean;
}

/** One click asks the provider. Whatever needs a sentence, and Resend, is in a dialog. */
function Pressed({ job, press }: { job: Job; press: Press }) {
  const [open, setOpen] = useState(false);
  const { data: api, isPending: isChecking } = useApi(`/sources/${job.source}/api-status`);
  const progress = useRedelivery(job.source, job.jobId, open);
  const { request, latest } = progress;

  const act = useEffectEvent(({ asks }: Press) => {
    if (!asks || (api && api.access !== "ready")) return setOpen(true);
    request.mutate(undefined, { onSettled: (reply) => reply?.method !== "redeliver" && setOpen(true) });
  });
  useEffect(() => {
    if (!isChecking) act(press);
  }, [press, isChecking]);

  const [words, colour] = request.data && latest ? STATES[latest.state] : [];
  return (
    <>
      <small role="status">{request.isPending ? "asking…" : <span className={colour}>{words}</span>}</small>
      <Dialog open={open} onClose={() => setOpen(false)} title="Redeliver or resend">
        <p className="wrap-anywhere -mt-2 font-mono text-muted text-xs">{job.jobId}</p>
        <FromProvider source={job.source} jobId={job.jobId} progress={progress} />
        <hr />
        <ToApp job={job} />
        <ViewerNote />
      </Dialog>
    </>
  );
}

/** For a row of the jobs table, which gives it its look. Until it is pressed it reads nothing. */
export function RowRedeliver({ job }: { job: Job }) {
  const [press, setPress] = useState<Press>();
  const isAllowed = useMay("operate");
  return (
    <>
      <div>
        <button
          type="button"
          disabled={!isAllowed}
          title={isAllowed ? undefined : "Viewers cannot redeliver. Ask an operator or an admin."}
          onClick={(event) => event.detail < 2 && setPress({ asks: true })}
        >
          Redeliver
        </button>
        <button
          type="button"
          aria-label="Resend and more"
          title="Resend and more"
          aria-haspopup="dialog"
          onClick={() => setPress({ asks: false })}
        />
      </div>
      {press && <Pressed job={job} press={press} />}
    </>
  );
}
