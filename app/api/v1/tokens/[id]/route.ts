import { operation } from "@/lib/api/operation";
import { revokeApiToken } from "@/lib/auth/api-tokens";
import { apiTokenSchema, idParams } from "@/lib/auth/schemas";

export const DELETE = operation(
  {
    summary: "Revoke an API token",
    scope: "admin",
    params: idParams,
    reply: apiTokenSchema,
    audit: "token.revoke",
  },
  ({ params }) => revokeApiToken(params.id),
);
