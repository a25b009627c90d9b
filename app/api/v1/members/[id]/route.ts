import { operation } from "@/lib/api/operation";
import { changeRole } from "@/lib/auth/members";
import { changedMemberSchema, idParams, memberChange, removalQuery } from "@/lib/auth/schemas";

export const PATCH = operation(
  {
    summary: "Change a member's role, and revoke their tokens that exceed it",
    scope: "admin",
    params: idParams,
    body: memberChange,
    reply: changedMemberSchema,
    audit: "member.update",
  },
  ({ params, body }) => changeRole(params.id, body.role, body.revokeTokens),
);

export const DELETE = operation(
  {
    summary: "Remove a member, and end their sessions and their admin and operate tokens",
    scope: "admin",
    params: idParams,
    query: removalQuery,
    reply: changedMemberSchema,
    audit: "member.remove",
  },
  ({ params, query }) => changeRole(params.id, null, query.revokeTokens),
);
