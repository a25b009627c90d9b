import { operation } from "@/lib/api/operation";
import { parseRefusingRepeats } from "@/lib/common/repeated-names";
import { requireSource } from "@/lib/sources/cache";
import { deleteSource } from "@/lib/sources/delete";
import { sourceChangeSchema, sourceParams, sourceSchema } from "@/lib/sources/schemas";
import { updateSource } from "@/lib/sources/update";
import { sourceView } from "@/lib/sources/views";

export const GET = operation(
  { summary: "Get a source", scope: "read", params: sourceParams, reply: sourceSchema },
  async ({ params }) => sourceView(await requireSource(params.slug)),
);

export const PATCH = operation(
  {
    summary: "Change a source",
    scope: "admin",
    params: sourceParams,
    body: sourceChangeSchema,
    parseBody: parseRefusingRepeats,
    example: { overdueAfterSeconds: 900 },
    reply: sourceSchema,
    audit: "source.update",
  },
  async ({ params, body }) => sourceView(await updateSource(params.slug, body)),
);

export const DELETE = operation(
  {
    summary: "Delete a source that has had no job",
    scope: "admin",
    params: sourceParams,
    reply: sourceParams,
    audit: "source.delete",
  },
  ({ params }) => deleteSource(params.slug),
);
