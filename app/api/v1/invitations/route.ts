import { operation } from "@/lib/api/operation";
import { invite, listInvitations } from "@/lib/auth/invitations";
import { invitationInput, invitationSchema, newInvitationSchema } from "@/lib/auth/schemas";
import { pageOf, pageQuery } from "@/lib/common/schemas";

export const GET = operation(
  { summary: "List open invitations", scope: "admin", query: pageQuery, reply: pageOf(invitationSchema) },
  ({ query }) => listInvitations(query),
);

export const POST = operation(
  {
    summary: "Make an invitation link",
    scope: "admin",
    body: invitationInput,
    reply: newInvitationSchema,
    status: 201,
    audit: "invitation.create",
  },
  ({ body, actor }) => invite(body, actor),
);
