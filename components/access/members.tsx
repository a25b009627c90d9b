"use client";

import { Section } from "@/components/ui/layout";
import { useMe } from "@/components/ui/me";
import { RelativeTime } from "@/components/ui/relative-time";
import { EmptyState } from "@/components/ui/states";
import { Td } from "@/components/ui/table";
import { InviteButton } from "./invite-button";
import { MemberActions } from "./member-actions";
import { PagedTable } from "./paged-table";

export function Members() {
  const myId = useMe()?.memberId;
  return (
    <Section
      title="Members"
      description="Admins can change everything. Operators can redeliver, resend, recover and dismiss. Viewers can only look."
      actions={<InviteButton />}
    >
      <PagedTable
        path="/members"
        label="Members"
        columns={["Email", "Role", "Joined"]}
        actions
        empty={<EmptyState title="No members yet">Invite an admin.</EmptyState>}
      >
        {(member) => (
          <>
            <Td className="wrap-anywhere w-full font-medium md:w-2/5">
              {member.email} {member.id === myId && <span className="font-normal text-muted">(you)</span>}
            </Td>
            <Td className="capitalize">{member.role}</Td>
            <Td className="text-muted max-md:hidden">
              <RelativeTime time={member.createdAt} />
            </Td>
            <Td className="ml-auto">
              <MemberActions member={member} isMe={member.id === myId} />
            </Td>
          </>
        )}
      </PagedTable>
    </Section>
  );
}
