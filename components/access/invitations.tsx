"use client";

import { Badge } from "@/components/ui/badge";
import { Section } from "@/components/ui/layout";
import { RelativeTime } from "@/components/ui/relative-time";
import { Td } from "@/components/ui/table";
import { DeleteButton } from "./delete-button";
import { PagedTable } from "./paged-table";

export function Invitations() {
  return (
    <Section title="Open invitations" description="If a link is lost, invite the same address again.">
      <PagedTable
        path="/invitations"
        label="Open invitations"
        columns={["Email", "Role", "Expires"]}
        actions
        empty={<p className="p-3 text-muted">Nobody is waiting to join.</p>}
      >
        {(invitation) => (
          <>
            <Td className="w-1/2">{invitation.email}</Td>
            <Td>
              <Badge tone={invitation.role === "admin" ? "info" : "neutral"}>{invitation.role}</Badge>
            </Td>
            <Td className="text-muted">
              <RelativeTime time={invitation.expiresAt} />
            </Td>
            <Td className="text-right">
              <DeleteButton
                path={`/invitations/${invitation.id}`}
                verb="Withdraw"
                what={`the invitation to ${invitation.email}`}
              >
                Its link stops working.
              </DeleteButton>
            </Td>
          </>
        )}
      </PagedTable>
    </Section>
  );
}
