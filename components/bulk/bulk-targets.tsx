import type { ReactNode } from "react";
import type { JobFilterState } from "@/components/jobs/use-job-filter";
import { useSources } from "@/components/sources/use-sources";
import { apiPath, useApi } from "@/components/ui/api";
import { plural } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import { sourcePath } from "@/lib/sources/paths";

/** The selected jobs or, with none selected, all that match `filter`, which holds the list's query parameters. */
export interface BulkTargets {
  selection: { source: string; jobId: string }[];
  filter: JobFilterState["pinned"];
}

export type BulkFormProps = BulkTargets & { onClose: () => void };

export function useTargets({ selection, filter }: BulkTargets) {
  const isSelected = selection.length > 0;
  const counted = useApi(isSelected ? null : apiPath("/jobs/count", filter));
  const sources = useSources().data?.data ?? [];
  const slugs = isSelected ? selection.map((job) => job.source) : String(filter.source ?? "").split(",");
  return {
    body: isSelected ? { jobs: selection.map(({ source, jobId }) => ({ source, jobId })) } : { filter },
    count: selection.length || (counted.isFetching ? undefined : counted.data?.count),
    countError: counted.error,
    // Without a choice of sources, those that were never used are not worth a mention.
    sources: sources.filter(({ slug, connected }) =>
      slugs.some(Boolean) ? slugs.includes(slug) : connected,
    ),
  };
}

export function TargetCount({ selection, filter, count }: BulkTargets & { count: number | undefined }) {
  const matched = Object.keys(filter).length > 0 ? "in this filter." : "in all, since no filter is set.";
  return (
    <p role="status">
      {count === undefined ? (
        "Counting…"
      ) : (
        <>
          <strong className="font-semibold">{plural(count, "job")}</strong>{" "}
          {selection.length > 0 ? "selected." : matched}
        </>
      )}
    </p>
  );
}

interface SkippedSourcesProps {
  sources: { slug: string }[];
  /** Where the cause is mended. */
  tab: "api" | "settings";
  children: ReactNode;
}

export function SkippedSources({ sources, tab, children }: SkippedSourcesProps) {
  if (sources.length === 0) return null;
  return (
    <Notice tone="warn">
      {children}{" "}
      {sources.map(({ slug }) => (
        <TextLink key={slug} href={sourcePath(slug, tab)} className="mr-2">
          {slug}
        </TextLink>
      ))}
    </Notice>
  );
}
