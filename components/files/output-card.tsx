"use client";

import { Download, Info } from "lucide-react";
import { useState } from "react";
import { Badge } from "@/components/ui/badge";
import { Button, buttonClass } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy";
import { Card } from "@/components/ui/layout";
import { formatBytes } from "@/lib/common/format-bytes";
import type { ShownOutput } from "@/lib/files/schemas";
import type { Job } from "@/lib/jobs/schemas";
import { FileReason, FileStatus, stateOf } from "./file-state";
import { keptKind, keptPath, posterOf } from "./kept";
import { Media } from "./media";
import { KeyedFailure, NO_PREVIEW, ProviderLink, useProviderLink } from "./provider-link";

export function OutputCard({ job, output, index }: { job: Job; output: ShownOutput; index: number }) {
  const { file, role, bytes } = output;
  const link = useProviderLink(job, output, index);
  const [failedSrc, setFailedSrc] = useState<string>();
  const [showsOrigin, setShowsOrigin] = useState(false);
  const kept = keptPath(output);
  const mayBeAtProvider = file?.state !== "failed" && !file?.error && output.url !== file?.url;
  const src = kept ?? (mayBeAtProvider ? link.src : undefined);
  const kind = kept ? keptKind(output) : output.kind;
  const hasFailed = src !== undefined && src === failedSrc;
  const isShown = src !== undefined && kind !== "file" && role === "main" && !hasFailed;
  const isOneOfSeveral = job.outputs.some((other) => other !== output && other.role === "main");
  const width = isOneOfSeveral ? "basis-full @xl:basis-[calc(50%-0.375rem)]" : "basis-full";

  return (
    <Card flush className={isShown ? width : "order-last basis-full"}>
      {isShown && (
        <Media kind={kind} src={src} poster={posterOf(job.outputs)} onError={() => setFailedSrc(src)} />
      )}
      <div className="wrap-anywhere flex flex-col gap-1 px-3 py-1.5 text-xs">
        <div className="flex min-h-6.5 flex-wrap items-center gap-x-2 gap-y-1">
          <FileStatus state={stateOf(output)} />
          {role === "side" && <Badge>side file</Badge>}
          <span className="mr-auto text-muted">
            {output.contentType ?? kind}
            {bytes !== null && ` · ${formatBytes(bytes)}`}
          </span>
          {kept && file && (
            <div className="-mx-2 flex gap-1">
              <CopyButton variant="ghost" text={file.url}>
                Copy link
              </CopyButton>
              <a
                download={file.key.split("/").at(-1)}
                href={kept}
                className={buttonClass({ variant: "ghost", size: "sm" })}
              >
                <Download /> Download
              </a>
              <Button
                variant="ghost"
                size="sm"
                aria-label="Provider's link"
                title="Provider's link"
                aria-expanded={showsOrigin}
                onClick={() => setShowsOrigin(!showsOrigin)}
              >
                <Info />
              </Button>
            </div>
          )}
        </div>
        <FileReason file={file} />
        {hasFailed && kept && (
          <p className="text-warn">
            No preview: the file could not be loaded, or this browser cannot show it.{" "}
            <Button size="sm" onClick={() => setFailedSrc(undefined)}>
              Reload
            </Button>
          </p>
        )}
        {hasFailed && !kept && link.isKeyed && <KeyedFailure src={src} source={job.source} />}
        {hasFailed && !kept && !link.isKeyed && <p className="text-warn">No preview: {NO_PREVIEW}</p>}
        {(!kept || showsOrigin) && <ProviderLink source={job.source} output={output} link={link} />}
      </div>
    </Card>
  );
}
