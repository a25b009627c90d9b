import { operation } from "@/lib/api/operation";
import { modelHealth } from "@/lib/health/health";
import { healthSchema } from "@/lib/health/schemas";

export const GET = operation(
  {
    summary: "Compare each model's failures and durations now with its usual ones",
    scope: "read",
    reply: healthSchema,
  },
  () => modelHealth(),
);
