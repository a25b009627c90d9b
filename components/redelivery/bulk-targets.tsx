import type { JobFilterState } from "@/components/jobs/use-job-filter";
import { useSources } from "@/components/sources/use-sources";
import { apiPath, useApi } from "@/components/ui/api";
import { plural } from "@/components/ui/format";

/** The selected jobs or, with none selected, all that match `filter`, which holds the list's query parameters. */
export interface BulkTargets {
  selection: { source: string; jobId: string }[];
  filter: JobFilterState["pinned"];
}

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
