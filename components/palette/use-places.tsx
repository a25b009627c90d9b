import { ArrowRight, CircleX, Inbox, Search, Send, Tag } from "lucide-react";
import type { ReactNode } from "react";
import { MAIN_PAGES, SETTINGS_PAGES } from "@/components/shell/pages";
import { useSources } from "@/components/sources/use-sources";
import { apiPath, useApi, withQuery } from "@/components/ui/api";
import { OutcomeBadge } from "@/components/ui/badge";
import { includesText } from "@/components/ui/includes-text";
import { useTabs } from "@/components/ui/nav-tabs";
import { RelativeTime } from "@/components/ui/relative-time";
import { useDebounced } from "@/components/ui/use-debounced";
import { pairsIn } from "@/lib/jobs/metadata-pairs";
import { jobPath } from "@/lib/jobs/paths";
import type { Job } from "@/lib/jobs/schemas";

const MOST_IN_GROUP = 5;

export interface Place {
  group: string;
  href: string;
  icon: ReactNode;
  label: string;
  note?: ReactNode;
}

/** Pages, sources and destinations, which need no search. With no text, only the pages. */
function useNamedPlaces(text: string) {
  const { shown: settings } = useTabs(SETTINGS_PAGES);
  const sources = useSources();
  const destinations = useApi(apiPath("/destinations", { limit: 200 }));
  const page = { group: "Pages", icon: <ArrowRight /> };
  const pages: Place[] = [
    ...MAIN_PAGES,
    { label: "Gallery", href: "/jobs?view=gallery" },
    ...settings.map((tab) => ({ ...tab, note: "Settings" })),
    { label: "Alert history", href: "/alerts" },
    { label: "API reference", href: "/api-reference" },
  ].map((tab) => ({ ...page, ...tab }));
  const fitting = (places: Place[] = []) =>
    places.filter(({ label }) => includesText(label, text)).slice(0, MOST_IN_GROUP);
  if (!text) return { places: pages, reads: [] };
  const places = [
    pages,
    sources.data?.data.map(({ slug }) => ({
      group: "Sources",
      icon: <Inbox />,
      label: slug,
      href: `/sources/${slug}`,
    })),
    destinations.data?.data.map(({ id, name }) => ({
      group: "Destinations",
      icon: <Send />,
      label: name,
      href: `/destinations/${id}`,
    })),
  ].flatMap(fitting);
  return { places, reads: [sources, destinations] };
}

const placeOfJob = (job: Job, text: string): Place => ({
  group: "Jobs",
  href: jobPath(job.source, job.jobId),
  icon: <OutcomeBadge outcome={job.outcome} />,
  label: includesText(job.jobId, text) ? job.jobId : (job.prompt ?? job.jobId),
  note: (
    <>
      {job.source} · <RelativeTime time={job.createdAt} />
    </>
  ),
});

/** Everywhere that `text` may mean, the likeliest first. */
export function usePlaces(text: string) {
  const named = useNamedPlaces(text);
  const asked = useDebounced(text);
  const q = asked === text && text;
  const [pair] = pairsIn(text);
  // A search alone would miss job_1 behind job_10 to job_19.
  const exact = useApi(q ? apiPath("/jobs", { jobId: q, limit: MOST_IN_GROUP }) : null);
  const jobs = useApi(q ? apiPath("/jobs", { q, limit: MOST_IN_GROUP }) : null);
  const values = useApi(q ? apiPath("/jobs/metadata-values", { key: pair?.key, q: pair?.value ?? q }) : null);
  // A rejected delivery makes no job, which is the usual reason that one cannot be found.
  const isUnknown = q && jobs.data?.data.length === 0;
  const rejected = useApi(
    isUnknown ? apiPath("/deliveries", { verdict: "rejected", jobId: q, limit: 1 }) : null,
  );

  const reads = [...named.reads, exact, jobs, values];
  const isSearching = asked !== text || [...reads, rejected].some(({ isLoading }) => isLoading);
  const error = reads.find((read) => read.error)?.error;
  // What is searched for appears all at once, so that no row moves under the pointer.
  if (!text || isSearching) return { places: named.places, isSearching: Boolean(text), error };

  const isNamed = (job: Job) => job.jobId.toLowerCase() === text.toLowerCase();
  const searched = jobs.data?.data.filter(({ jobId }) => jobId !== text) ?? [];
  const found = [...(exact.data?.data ?? []), ...searched].sort(
    (a, b) => Number(isNamed(b)) - Number(isNamed(a)),
  );
  const jobPlaces = found.map((job) => placeOfJob(job, text));
  const valuePlaces = (values.data?.data ?? []).slice(0, MOST_IN_GROUP).map(({ key, value }) => ({
    group: "Jobs by metadata",
    href: withQuery("/jobs", { metadataKey: key, metadataValue: value }),
    icon: <Tag />,
    label: value,
    note: key,
  }));
  const places: Place[] = [
    ...named.places,
    ...(found.some(isNamed) ? [...jobPlaces, ...valuePlaces] : [...valuePlaces, ...jobPlaces]),
    ...(rejected.data?.data ?? []).map(({ id }) => ({
      group: "Rejected",
      href: withQuery("/rejected", { jobId: text, selected: id }),
      icon: <CircleX />,
      label: "A delivery for this job was rejected",
    })),
    {
      group: "Search",
      href: withQuery("/jobs", { q: text }),
      icon: <Search />,
      label: `Search all jobs for “${text}”`,
    },
  ];
  return { places, isSearching, error };
}
