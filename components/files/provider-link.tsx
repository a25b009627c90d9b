"use client";

import { useQuery } from "@tanstack/react-query";
import { ExternalLink } from "lucide-react";
import { useSourceApi } from "@/components/polling/use-source-api";
import { type ApiError, apiFetch, apiUrl } from "@/components/ui/api";
import { RelativeTime, useClock } from "@/components/ui/relative-time";
import { TextLink } from "@/components/ui/text-link";
import type { ShownOutput } from "@/lib/files/schemas";
import { jobPath } from "@/lib/jobs/paths";
import type { Job } from "@/lib/jobs/schemas";
import { sourcePath } from "@/lib/sources/paths";

export const NO_PREVIEW = "the file may be gone, or in a format that this browser cannot show.";

/** A media element does not say why it failed, so Landfall is asked for the file's first byte. */
export function KeyedFailure({ src, source }: { src: string; source: string }) {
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
        <TextLink href={sourcePath(source, "api")}>Check the source's API key</TextLink>
      )}
    </p>
  );
}

/** The best way that is left to an output at its provider. */
export function useProviderLink(
  job: Job,
  { url, expiresAt, needsKey, alternate }: ShownOutput,
  index: number,
) {
  const isExpired = useClock((now) => expiresAt !== null && Date.parse(expiresAt) <= now);
  const access = useSourceApi(job.source)?.access;
  const link = isExpired ? alternate : { url, needsKey };
  const isKeyed = link?.needsKey ?? false;
  const keyedSrc =
    access === "ready" ? apiUrl(`${jobPath(job.source, job.jobId)}/outputs/${index}`) : undefined;
  return {
    src: isKeyed ? keyedSrc : link?.url,
    isKeyed,
    isExpired,
    lacksKey: isKeyed && access === "no_key",
  };
}

interface ProviderLinkProps {
  source: string;
  output: ShownOutput;
  link: ReturnType<typeof useProviderLink>;
}

export function ProviderLink({ source, output: { url, expiresAt, file }, link }: ProviderLinkProps) {
  if (url === file?.url)
    return (
      <p className="text-muted">The file came inside the provider's message, so there is no link to it.</p>
    );
  const isKept = file?.state === "kept";
  return (
    <>
      <div className="flex min-w-0 items-center gap-1.5 text-muted">
        <span className="shrink-0">Provider's link</span>
        {link.src ? (
          <a
            href={link.src}
            target="_blank"
            rel="noreferrer"
            title={url}
            className="link flex min-h-6 min-w-0 items-center gap-1"
          >
            <span className="truncate">{url}</span> <ExternalLink className="size-3" />
          </a>
        ) : (
          <span title={url} className="truncate">
            {url}
          </span>
        )}
      </div>
      {expiresAt && (
        <p className={link.isExpired && !isKept ? "font-medium text-warn" : "text-muted"}>
          {link.isExpired ? "The provider's link expired" : "The provider's link expires"}{" "}
          <RelativeTime time={expiresAt} />
        </p>
      )}
      {link.lacksKey && !isKept && (
        <p className="text-muted">
          Landfall needs an API key to fetch this file.{" "}
          <TextLink href={sourcePath(source, "api")}>Add one to the source {source}</TextLink>
        </p>
      )}
    </>
  );
}
