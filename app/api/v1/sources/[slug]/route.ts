import { operation } from "@/lib/api/operation";
import { requireSource } from "@/lib/sources/cache";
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
    reply: sourceSchema,
    audit: "source.update",
  },
  async ({ params, body }) => sourceView(await updateSource(params.slug, body)),
);
