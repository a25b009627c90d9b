import { operation } from "@/lib/api/operation";
import { pageOf, pageQuery } from "@/lib/common/schemas";
import { namedJobParams } from "@/lib/polling/schemas";
import { listRedeliveries } from "@/lib/redelivery/list";
import { redeliverySchema } from "@/lib/redelivery/schemas";
import { requireSource } from "@/lib/sources/cache";

export const GET = operation(
  {
    summary: "List a job's redeliveries from the provider, with their results",
    scope: "read",
    params: namedJobParams,
    query: pageQuery,
    reply: pageOf(redeliverySchema),
  },
  async ({ params, query }) => listRedeliveries((await requireSource(params.source)).id, params.jobId, query),
);
