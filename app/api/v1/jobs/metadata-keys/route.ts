import { operation } from "@/lib/api/operation";
import { pageOf } from "@/lib/common/schemas";
import { metadataKeys } from "@/lib/jobs/metadata-in-use";
import { metadataKeySchema } from "@/lib/jobs/schemas";

export const GET = operation(
  {
    summary: "List the metadata keys of the newest 5,000 jobs",
    scope: "read",
    reply: pageOf(metadataKeySchema),
  },
  async () => ({ data: await metadataKeys(), nextCursor: null }),
);
