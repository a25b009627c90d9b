"use client";

import { Braces, Ellipsis, Eraser, Link2Off, RotateCw, Send, Trash2 } from "lucide-react";
import { useState } from "react";
import { hasLinks } from "@/components/files/file-actions";
import { apiUrl } from "@/components/ui/api";
import { Button, buttonClass } from "@/components/ui/button";
import { MENU_ITEM, Menu } from "@/components/ui/menu";
import { jobPath } from "@/lib/jobs/paths";
import type { Job } from "@/lib/jobs/schemas";
import { type Action, ActionDialog } from "./action-dialog";

export function JobActions({ job }: { job: Job }) {
  const [action, setAction] = useState<Action | null>(null);
  return (
    <div className="flex items-center gap-2">
      <Button aria-haspopup="dialog" title="From the provider" onClick={() => setAction("redeliver")}>
        <RotateCw /> Redeliver…
      </Button>
      <Button aria-haspopup="dialog" title="To your app" onClick={() => setAction("resend")}>
        <Send /> Resend…
      </Button>
      <Menu aria-label="More actions" trigger={<Ellipsis />} className="px-2!">
        <a
          href={apiUrl(jobPath(job.source, job.jobId))}
          target="_blank"
          rel="noreferrer"
          className={buttonClass(MENU_ITEM)}
        >
          <Braces /> View as JSON
        </a>
        <hr />
        {hasLinks(job) && (
          <Button {...MENU_ITEM} needs="admin" onClick={() => setAction("replaceLinks")}>
            <Link2Off /> Replace links
          </Button>
        )}
        <Button {...MENU_ITEM} needs="admin" onClick={() => setAction("erase")}>
          <Eraser /> Erase content
        </Button>
        {job.rawEvent === null && (
          <Button {...MENU_ITEM} needs="admin" onClick={() => setAction("delete")}>
            <Trash2 /> Delete job
          </Button>
        )}
      </Menu>
      {action && <ActionDialog action={action} job={job} onClose={() => setAction(null)} />}
    </div>
  );
}
