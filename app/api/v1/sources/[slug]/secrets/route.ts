import { operation } from "@/lib/api/operation";
import { newSecretSchema, sourceParams, sourceSchema } from "@/lib/sources/schemas";
import { addSecret } from "@/lib/sources/update";
import { sourceView } from "@/lib/sources/views";

export const POST = operation(
  {
    summary: "Add a signing secret beside the live ones",
    scope: "admin",
    params: sourceParams,
    body: newSecretSchema,
    reply: sourceSchema,
    audit: "source.add_secret",
  },
  async ({ params, body }) => sourceView(await addSecret(params.slug, body.secret)),
);
