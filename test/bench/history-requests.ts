import type { Landfall } from "../support/landfall";
import { SEEDED } from "./seed";

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();
const encode = (query: Record<string, string>) => String(new URLSearchParams(query));

/** Common, rare, long-gone and absent values, since each is slow in a way of its own. */
const FILTERS: Record<string, Record<string, string>> = {
  none: {},
  source: { source: "openrouter" },
  outcome: { outcome: "failed" },
  "absent outcome": { outcome: "pending" },
  "raw event": { rawEvent: "job.failed" },
  "rare model": { model: SEEDED.rareModel },
  "retired model": { model: SEEDED.retiredModel },
  "model and flag": { model: SEEDED.commonModel, hasRetries: "true" },
  "time range": { from: daysAgo(60), to: daysAgo(53) },
  duplicates: { hasDuplicates: "true" },
  error: { error: SEEDED.commonError },
  "error category": { errorCategory: "timeout" },
  metadata: SEEDED.metadata,
  "has an error": { hasError: "true" },
  "dead forward": { forwarding: "dead" },
  "lost file": { files: "lost" },
  "a customer's failures": { q: `customer:${SEEDED.customers.common}`, outcome: "failed" },
  "a customer and a rare model": { q: `customer:${SEEDED.customers.common}`, model: SEEDED.rareModel },
  overdue: { watch: "overdue" },
};

const SEARCHES = {
  "common model": "clip",
  "retired model": SEEDED.retiredModel,
  "common error": "content policy",
  "rare error": "quota exhausted",
  metadata: SEEDED.metadata.metadataValue,
  absent: "no such thing",
};

/** These read much of the history, since no index narrows them down. */
export const LONG_READS = {
  "a text that only old jobs have": "/api/v1/jobs?q=order-1",
  "two letters that no job has": "/api/v1/jobs?q=zq",
  "jobs that were not forwarded": "/api/v1/jobs?forwarding=none",
  "counting those": "/api/v1/jobs/count?forwarding=none",
};

const CUSTOMERS = Object.fromEntries(
  Object.entries({ ...SEEDED.customers, absent: "nobody" }).map(([name, customer]) => [
    `${name} customer`,
    `customer:${customer}`,
  ]),
);

const SUGGESTIONS = {
  "a key's values": { key: "customer" },
  "two letters": { q: "ac" },
  "a rare customer": { key: "customer", q: SEEDED.customers.rare.slice(0, 4) },
  "an old order": { q: SEEDED.metadata.metadataValue },
  "a word of many prompts": { q: "dawn" },
  absent: { key: "customer", q: "nobody" },
};

const PAGES = [
  "/",
  "/jobs",
  "/rejected",
  "/sources",
  "/sources/sume",
  "/destinations",
  "/settings/retention",
];

const OTHER_ROUTES =
  `alert-channels alerts audit bulk deliveries deliveries?verdict=duplicate deliveries?source=openrouter
  deliveries?verdict=rejected deliveries/groups deliveries/recovery?source=sume destinations
  destinations/1/forwards destinations/1/forwards?state=dead file-store invitations
  jobs/count jobs/count?outcome=failed jobs/filter-values jobs/metadata-keys me members metrics outcomes overview/attention overview/health providers retention sources sources/sume
  sources/sume/api-status sources/sume/missed-jobs sources/sume/missed-searches tokens`.split(/\s+/);

/** What people ask of a seeded history: paths by name, in groups. */
export async function historyRequests(landfall: Landfall): Promise<Record<string, Record<string, string>>> {
  const { data, nextCursor } = (await landfall.api("GET", `/jobs?${encode({ to: daysAgo(80) })}`)).body;
  const { source, jobId } = data[0];
  const [delivery] = (await landfall.api("GET", `/deliveries?${encode({ source, jobId })}`)).body.data;
  const job = `/jobs/${source}/${jobId}`;

  const searches = Object.entries({
    ...SEARCHES,
    ...CUSTOMERS,
    "whole id": jobId,
    "part of an id": jobId.slice(-8),
  }).map(([name, q]) => [`search for ${name}`, { q }] as const);
  const asked = (path: string, queries: (readonly [string, Record<string, string>])[]) =>
    Object.fromEntries(queries.map(([name, query]) => [name, `/api/v1${path}?${encode(query)}`]));
  const named = (prefix: string, paths: string[]) =>
    Object.fromEntries(
      paths.map((path) => [path.replace(jobId, "{id}").replace(delivery.id, "{id}"), prefix + path]),
    );

  return {
    "Job lists and filters": asked("/jobs", [
      ...Object.entries(FILTERS),
      ["a deep page", { cursor: nextCursor }],
    ]),
    Searches: asked("/jobs", searches),
    Suggestions: asked("/jobs/metadata-values", Object.entries(SUGGESTIONS)),
    Histograms: asked("/jobs/histogram", [
      ...Object.entries(FILTERS),
      ...searches,
      ["half-hour time zone", { timeZone: "Asia/Kolkata" }],
    ]),
    Overviews: asked("/overview", [
      ["all time", {}],
      ...[1, 7, 30].map((days) => [`${days} days`, { from: daysAgo(days) }] as const),
    ]),
    "Other API routes": named("/api/v1", [
      ...OTHER_ROUTES.map((route) => `/${route}`),
      ...["", "/forwards", "/redeliveries", "/poll", "/erase"].map((end) => job + end),
      ...["", "/body"].map((end) => `/deliveries/${delivery.id}${end}`),
    ]),
    Pages: named("", [...PAGES, job, `/deliveries/${delivery.id}`]),
  };
}
