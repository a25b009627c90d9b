import { operation } from "@/lib/api/operation";
import { dismissConcern } from "@/lib/overview/attention";
import { concernParams, dismissalSchema } from "@/lib/overview/schemas";

export const POST = operation(
  {
    summary: "Dismiss an item of Needs attention until it happens again",
    scope: "operate",
    params: concernParams,
    reply: dismissalSchema,
    audit: "attention.dismiss",
  },
  ({ params }) => dismissConcern(params.id),
);
