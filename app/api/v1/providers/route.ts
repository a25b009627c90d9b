import { operation } from "@/lib/api/operation";
import { pageOf } from "@/lib/common/schemas";
import { providerSchema } from "@/lib/sources/schemas";
import { providerViews } from "@/lib/sources/views";

export const GET = operation(
  { summary: "List the providers, with their set-up steps", scope: "read", reply: pageOf(providerSchema) },
  async () => ({ data: providerViews(), nextCursor: null }),
);
