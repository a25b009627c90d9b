import { operation } from "@/lib/api/operation";
import { pageOf, pageQuery } from "@/lib/common/schemas";
import { cancelSearches, listSearches, startSearch } from "@/lib/polling/missed/searches";
import { countReplySchema, searchRequestSchema, searchSchema } from "@/lib/polling/schemas";
import { requireSource } from "@/lib/sources/cache";
import { sourceParams } from "@/lib/sources/schemas";

export const GET = operation(
  {
    summary: "List a source's searches for missed jobs",
    scope: "read",
    params: sourceParams,
    query: pageQuery,
    reply: pageOf(searchSchema),
  },
  async ({ params, query }) => listSearches(await requireSource(params.slug), query),
);

export const POST = operation(
  {
    summary: "Search the provider's job list for missed jobs",
    scope: "operate",
    params: sourceParams,
    body: searchRequestSchema,
    reply: searchSchema,
    status: 202,
    audit: "missed_jobs.search",
  },
  async ({ params, body, actor }) => startSearch(await requireSource(params.slug), body, actor.name),
);

export const DELETE = operation(
  {
    summary: "Stop a source's running searches",
    scope: "operate",
    params: sourceParams,
    reply: countReplySchema,
    audit: "missed_jobs.stop_search",
  },
  async ({ params }) => ({ count: await cancelSearches(await requireSource(params.slug)) }),
);
