import { operation } from "@/lib/api/operation";
import { jobHintsSchema, namedJobParams } from "@/lib/polling/schemas";
import { redeliver } from "@/lib/redelivery/redeliver";
import { redeliverySchema } from "@/lib/redelivery/schemas";
import { requireSource } from "@/lib/sources/cache";

export const POST = operation(
  {
    summary: "Redeliver a job's webhook from the provider",
    scope: "operate",
    params: namedJobParams,
    body: jobHintsSchema,
    reply: redeliverySchema,
    audit: "job.redeliver",
  },
  async ({ params, body, actor }) =>
    redeliver({ ...body, source: await requireSource(params.source), jobId: params.jobId }, actor.name),
);
