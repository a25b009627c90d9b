"use client";

import { useQuery } from "@tanstack/react-query";
import { ExternalLink } from "lucide-react";
import { useState } from "react";
import { useSourceApi } from "@/components/polling/use-source-api";
import { type ApiError, apiFetch, apiUrl } from "@/components/ui/api";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card, Section } from "@/components/ui/layout";
import { RelativeTime, useClock } from "@/components/ui/relative-time";
import { TextLink } from "@/components/ui/text-link";
import { jobPath } from "@/lib/jobs/paths";
import type { Job } from "@/lib/jobs/schemas";

const FIRST_SHOWN = 6;

type Output = Job["outputs"][number];

function Media({ kind, src, onError }: { kind: Output["kind"]; src: string; onError: () => void }) {
  if (kind === "image") {
    return (
      <img
        src={src}
        alt="The job's output"
        referrerPolicy="no-referrer"
        onError={onError}
        className="h-56 w-full bg-subtle object-contain"
      />
    );
  }
  const Player = kind === "video" ? "video" : "audio";
  return (
    <Player
      src={src}
      controls
      preload="metadata"
      onError={onError}
      className={kind === "video" ? "h-56 w-full bg-subtle" : "h-14 w-full p-2"}
    />
  );
}

const NO_PREVIEW = "the file may be gone, or in a format that this browser cannot show.";

/** A media element does not say why it failed, so Landfall is asked for the file's first byte. */
function KeyedFailure({ src, source }: { src: string; source: string }) {
  const { error, isPending } = useQuery<boolean, ApiError>({
    queryKey: ["preview-failure", src],
    async queryFn() {
      await (await apiFetch(src, { headers: { range: "bytes=0-0" } })).body?.cancel();
      return true;
    },
    retry: false,
    gcTime: 0,
  });
  if (isPending) return null;
  // With no status, the request was redirected to the provider's store, whose answer a page cannot read.
  return (
    <p className="text-warn">
      No preview: {error?.status ? error.message : NO_PREVIEW}{" "}
      {error?.code === "provider_error" && (
        <TextLink href={`/sources/${source}#api-key`}>See the source's key</TextLink>
      )}
    </p>
  );
}

function Preview({ job, output, index }: { job: Job; output: Output; index: number }) {
  const { url, kind, expiresAt, needsKey } = output;
  const [hasFailed, setFailed] = useState(false);
  const isExpired = useClock((now) => expiresAt !== null && Date.parse(expiresAt) <= now);
  const access = useSourceApi(job.source)?.access;
  const isReachable = !isExpired && (!needsKey || access === "ready");
  const src = needsKey ? apiUrl(`${jobPath(job.source, job.jobId)}/outputs/${index}`) : url;
  const isShown = kind !== "file" && isReachable && !hasFailed;

  return (
    <Card flush className={isShown ? "grow basis-72" : "order-last basis-full"}>
      {isShown && <Media kind={kind} src={src} onError={() => setFailed(true)} />}
      <div className="flex flex-col gap-1 px-3 py-2 text-xs">
        <div className="flex items-center gap-2">
          <Badge>{kind}</Badge>
          {isReachable ? (
            <a
              href={src}
              target="_blank"
              rel="noreferrer"
              title={url}
              className="link flex min-h-6 min-w-0 items-center gap-1"
            >
              <span className="truncate">{url}</span> <ExternalLink className="size-3" />
            </a>
          ) : (
            <span title={url} className="truncate text-muted">
              {url}
            </span>
          )}
        </div>
        {expiresAt && (
          <p className={isExpired ? "font-medium text-warn" : "text-muted"}>
            {isExpired ? "This link expired" : "This link expires"} <RelativeTime time={expiresAt} />
          </p>
        )}
        {needsKey && isReachable && !hasFailed && (
          <p className="text-muted">Fetched by Landfall with the source's API key</p>
        )}
        {needsKey && access === "no_key" && (
          <p className="text-muted">
            This file needs an API key.{" "}
            <TextLink href={`/sources/${job.source}#api-key`}>Enter one for {job.source}</TextLink>.
          </p>
        )}
        {hasFailed &&
          isReachable &&
          (needsKey ? (
            <KeyedFailure src={src} source={job.source} />
          ) : (
            <p className="text-warn">No preview: {NO_PREVIEW}</p>
          ))}
      </div>
    </Card>
  );
}

export function JobOutputs({ job }: { job: Job }) {
  const [showsAll, setShowsAll] = useState(false);
  const { outputs } = job;
  if (outputs.length === 0) return null;
  return (
    <Section title="Outputs">
      <div className="flex flex-wrap items-start gap-3">
        {outputs.slice(0, showsAll ? undefined : FIRST_SHOWN).map((output, index) => (
          <Preview key={output.url} job={job} output={output} index={index} />
        ))}
      </div>
      {!showsAll && outputs.length > FIRST_SHOWN && (
        <Button onClick={() => setShowsAll(true)}>Show all {outputs.length}</Button>
      )}
    </Section>
  );
}
