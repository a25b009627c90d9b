import { operation } from "@/lib/api/operation";
import { pageOf } from "@/lib/common/schemas";
import { metadataValuesQuery } from "@/lib/jobs/filter-schema";
import { metadataValues } from "@/lib/jobs/metadata-in-use";
import { metadataValueSchema } from "@/lib/jobs/schemas";

export const GET = operation(
  {
    summary: "Suggest up to ten metadata values to filter by",
    scope: "read",
    query: metadataValuesQuery,
    reply: pageOf(metadataValueSchema),
  },
  async ({ query }) => ({ data: await metadataValues(query), nextCursor: null }),
);
