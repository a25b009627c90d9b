import { operation } from "@/lib/api/operation";
import { storeStatusSchema } from "@/lib/files/schemas";
import { storeStatus } from "@/lib/files/status";

export const GET = operation(
  {
    summary: "See what the file store holds, and whether it can be used",
    scope: "read",
    reply: storeStatusSchema,
  },
  storeStatus,
);
