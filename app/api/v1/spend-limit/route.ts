import { operation } from "@/lib/api/operation";
import { spendLimitChange, spendLimitSchema } from "@/lib/usage/schemas";
import { readSpendLimit, setSpendLimit } from "@/lib/usage/spend-limit";

export const GET = operation(
  { summary: "Read the daily spend limit and today's spend", scope: "read", reply: spendLimitSchema },
  readSpendLimit,
);

export const PATCH = operation(
  {
    summary: "Set or remove the daily spend limit",
    scope: "admin",
    body: spendLimitChange,
    example: { dailyUsd: 50, timeZone: "Europe/Paris" },
    reply: spendLimitSchema,
    audit: "spend_limit.update",
  },
  async ({ body }) => {
    await setSpendLimit(body);
    return readSpendLimit();
  },
);
