import { operation } from "@/lib/api/operation";
import { changeRole, removeMember } from "@/lib/auth/members";
import { idParams, memberChange, memberSchema } from "@/lib/auth/schemas";

export const PATCH = operation(
  {
    summary: "Change a member's role",
    scope: "admin",
    params: idParams,
    body: memberChange,
    reply: memberSchema,
    audit: "member.update",
  },
  ({ params, body }) => changeRole(params.id, body.role),
);

export const DELETE = operation(
  {
    summary: "Remove a member and end their sessions",
    scope: "admin",
    params: idParams,
    reply: memberSchema,
    audit: "member.remove",
  },
  ({ params }) => removeMember(params.id),
);
