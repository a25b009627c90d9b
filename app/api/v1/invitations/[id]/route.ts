import { operation } from "@/lib/api/operation";
import { withdrawInvitation } from "@/lib/auth/invitations";
import { idParams, invitationSchema } from "@/lib/auth/schemas";

export const DELETE = operation(
  {
    summary: "Withdraw an invitation",
    scope: "admin",
    params: idParams,
    reply: invitationSchema,
    audit: "invitation.withdraw",
  },
  ({ params }) => withdrawInvitation(params.id),
);
