import { operation } from "@/lib/api/operation";
import { createApiToken, listApiTokens } from "@/lib/auth/api-tokens";
import { apiTokenInput, apiTokenQuery, apiTokenSchema, newApiTokenSchema } from "@/lib/auth/schemas";
import { pageOf } from "@/lib/common/schemas";

export const GET = operation(
  { summary: "List API tokens", scope: "admin", query: apiTokenQuery, reply: pageOf(apiTokenSchema) },
  ({ query }) => listApiTokens(query),
);

export const POST = operation(
  {
    summary: "Make an API token",
    scope: "admin",
    body: apiTokenInput,
    reply: newApiTokenSchema,
    status: 201,
    audit: "token.create",
  },
  ({ body, actor }) => createApiToken(body, actor),
);
