"use client";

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
        empty={<p className="p-3 text-dense text-muted">Nobody is waiting to join.</p>}
      >
        {(invitation) => (
          <>
            <Td className="wrap-anywhere w-full font-medium md:w-2/5">{invitation.email}</Td>
            <Td className="capitalize">{invitation.role}</Td>
            <Td data-label="Expires" className="text-muted">
              <RelativeTime time={invitation.expiresAt} />
            </Td>
            <Td className="ml-auto text-right">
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
