import { operation } from "@/lib/api/operation";
import { pageOf } from "@/lib/common/schemas";
import { concerns } from "@/lib/overview/attention";
import { concernSchema } from "@/lib/overview/schemas";

export const GET = operation(
  { summary: "List what needs attention now", scope: "read", reply: pageOf(concernSchema) },
  async () => ({ data: await concerns(), nextCursor: null }),
);
