import { z } from "zod";
import { operation } from "@/lib/api/operation";
import { sourceParams, sourceSchema } from "@/lib/sources/schemas";
import { retireSecret } from "@/lib/sources/update";
import { sourceView } from "@/lib/sources/views";

export const DELETE = operation(
  {
    summary: "Retire a signing secret",
    scope: "admin",
    params: sourceParams.extend({
      id: z.coerce.number("must be a secret's id").int("must be a secret's id"),
    }),
    reply: sourceSchema,
    audit: "source.retire_secret",
  },
  async ({ params }) => sourceView(await retireSecret(params.slug, params.id)),
);
