import { operation } from "@/lib/api/operation";
import { readRetention, setAges } from "@/lib/retention/policy";
import { agesChange, retentionSchema } from "@/lib/retention/schemas";

export const GET = operation(
  { summary: "Read the retention periods and the disk space in use", scope: "read", reply: retentionSchema },
  readRetention,
);

export const PATCH = operation(
  {
    summary: "Set how long bodies, jobs and files are kept",
    scope: "admin",
    body: agesChange,
    example: { jobDays: null },
    reply: retentionSchema,
    audit: "retention.update",
  },
  async ({ body }) => {
    await setAges(body);
    return readRetention();
  },
);
