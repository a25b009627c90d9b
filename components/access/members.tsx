"use client";

import { useState } from "react";
import { useApi, useApiMutation } from "@/components/ui/api";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { Section } from "@/components/ui/layout";
import { RelativeTime } from "@/components/ui/relative-time";
import { EmptyState } from "@/components/ui/states";
import { Td } from "@/components/ui/table";
import type { Actor } from "@/lib/auth/actor";
import type { Role } from "@/lib/auth/roles";
import type { Member } from "@/lib/auth/schemas";
import { DeleteButton } from "./delete-button";
import { InviteButton } from "./invite-button";
import { PagedTable } from "./paged-table";
import { ROLE_TEXT } from "./role-text";

function RoleButton({ member, isMe }: { member: Member; isMe: boolean }) {
  const [isOpen, setOpen] = useState(false);
  const role: Role = member.role === "admin" ? "viewer" : "admin";
  const change = useApiMutation<Member, { role: Role }>("PATCH", `/members/${member.id}`, {
    // The pages learn one's own role as they load.
    onSuccess: () => (isMe ? location.reload() : setOpen(false)),
  });
  return (
    <>
      <Button
        size="sm"
        onClick={() => {
          change.reset();
          setOpen(true);
        }}
      >
        Make {role}
      </Button>
      <Confirm
        open={isOpen}
        onClose={() => setOpen(false)}
        title={`Change the role of ${member.email} to ${role}?`}
        confirmLabel="Change role"
        onConfirm={() => change.mutate({ role })}
        busy={change.isPending}
        error={change.error}
      >
        <p>
          {ROLE_TEXT[role]} {isMe && "You will not be able to change it back yourself."}
        </p>
      </Confirm>
    </>
  );
}

export function Members() {
  const myId = useApi<Actor>("/me").data?.memberId;
  return (
    <Section
      title="Members"
      description="Admins can change everything. Viewers can only look."
      actions={<InviteButton />}
    >
      <PagedTable<Member>
        path="/members"
        label="Members"
        columns={["Email", "Role", "Joined"]}
        actions
        empty={<EmptyState title="No members yet">Invite an admin.</EmptyState>}
      >
        {(member) => (
          <>
            <Td className="w-1/2">
              {member.email} {member.id === myId && <span className="text-muted">(you)</span>}
            </Td>
            <Td>
              <Badge tone={member.role === "admin" ? "info" : "neutral"}>{member.role}</Badge>
            </Td>
            <Td className="text-muted">
              <RelativeTime time={member.createdAt} />
            </Td>
            <Td>
              <div className="flex justify-end gap-2">
                <RoleButton member={member} isMe={member.id === myId} />
                <DeleteButton path={`/members/${member.id}`} verb="Remove" what={member.email}>
                  They are signed out everywhere, and their open invitations end. API tokens that they made
                  keep working until you revoke them, since apps may depend on them.
                </DeleteButton>
              </div>
            </Td>
          </>
        )}
      </PagedTable>
    </Section>
  );
}
