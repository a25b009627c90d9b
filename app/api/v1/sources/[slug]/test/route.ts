import { operation } from "@/lib/api/operation";
import { testEventSchema } from "@/lib/deliveries/schemas";
import { sendTestEvent } from "@/lib/deliveries/test-event";
import { requireSource } from "@/lib/sources/cache";
import { sourceParams } from "@/lib/sources/schemas";

export const POST = operation(
  {
    summary: "Send a marked test event to a source",
    scope: "admin",
    params: sourceParams,
    reply: testEventSchema,
    audit: "source.test",
  },
  async ({ params }) => sendTestEvent(await requireSource(params.slug)),
);
