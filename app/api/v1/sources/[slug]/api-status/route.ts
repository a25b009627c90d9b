import { operation } from "@/lib/api/operation";
import { sourceApiSchema } from "@/lib/polling/schemas";
import { sourceApiOf } from "@/lib/polling/views";
import { requireSource } from "@/lib/sources/cache";
import { sourceParams } from "@/lib/sources/schemas";

export const GET = operation(
  {
    summary: "See how calls to a source's provider are going",
    scope: "read",
    params: sourceParams,
    reply: sourceApiSchema,
  },
  async ({ params }) => sourceApiOf(await requireSource(params.slug)),
);
