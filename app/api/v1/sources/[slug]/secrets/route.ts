import { operation } from "@/lib/api/operation";
import { addedSecretSchema, newSecretSchema, sourceParams } from "@/lib/sources/schemas";
import { addSecret } from "@/lib/sources/update";
import { sourceView } from "@/lib/sources/views";

export const POST = operation(
  {
    summary: "Add a signing secret beside the live ones",
    scope: "admin",
    params: sourceParams,
    body: newSecretSchema,
    reply: addedSecretSchema,
    audit: "source.add_secret",
  },
  async ({ params, body }) => {
    const source = await addSecret(params.slug, body.secret);
    return { ...(await sourceView(source)), alreadyLive: source.alreadyLive };
  },
);
