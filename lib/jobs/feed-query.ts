import { feedQuery } from "@/lib/forwarding/schemas";
import { hasWholePairs, jobFilterSchema, PAIRS_RULE } from "./filter-schema";

const { source, metadataKey, metadataValue, from } = jobFilterSchema.shape;

/** The outcome feed's parameters, with the filters that it shares with the list of jobs. */
export const filteredFeedQuery = feedQuery
  .extend({
    source,
    metadataKey,
    metadataValue,
    since: from.describe(
      "With no cursor, starts with the outcomes that Landfall learned of from this time on.",
    ),
  })
  .refine(hasWholePairs, PAIRS_RULE)
  .refine(({ source }) => source?.length !== 0, { path: ["source"], error: "must name at least one source" });
