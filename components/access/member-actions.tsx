"use client";

import { useState } from "react";
import { apiPath, useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import type { Role } from "@/lib/auth/roles";
import type { Member } from "@/lib/auth/schemas";
import { MemberTokens } from "./member-tokens";
import { ROLE_TEXT } from "./role-text";

interface DialogProps {
  member: Member;
  isMe: boolean;
  onClose: () => void;
}

function ChangeRole({ member, isMe, role, onClose }: DialogProps & { role: Role }) {
  const [revokeTokens, pick] = useState<string[]>([]);
  const change = useApiMutation("PATCH", `/members/${member.id}`, {
    // A viewer may not read this page's lists again.
    onSuccess: () => (isMe ? location.reload() : onClose()),
  });
  return (
    <Confirm
      open
      onClose={onClose}
      title={`Change the role of ${member.email} to ${role}?`}
      confirmLabel="Change role"
      onConfirm={() => change.mutate(revokeTokens.length > 0 ? { role, revokeTokens } : { role })}
      busy={change.isPending}
      error={change.error}
    >
      <p>
        {ROLE_TEXT[role]} {role !== "admin" && "Their open invitations end."}{" "}
        {isMe && "You will not be able to change it back yourself."}
      </p>
      {role !== "admin" && <MemberTokens email={member.email} picked={revokeTokens} onPick={pick} />}
    </Confirm>
  );
}

function Remove({ member, isMe, onClose }: DialogProps) {
  const [revokeTokens, pick] = useState<string[]>([]);
  const remove = useApiMutation("DELETE", apiPath(`/members/${member.id}`, { revokeTokens }), {
    onSuccess: onClose,
  });
  return (
    <Confirm
      open
      onClose={onClose}
      title={`Remove ${member.email}?`}
      confirmLabel="Remove"
      danger
      onConfirm={remove.mutate}
      busy={remove.isPending}
      error={remove.error}
    >
      <p>
        They are signed out everywhere, and their open invitations end. {isMe && "This is your own account."}
      </p>
      <MemberTokens email={member.email} picked={revokeTokens} onPick={pick} />
    </Confirm>
  );
}

export function MemberActions({ member, isMe }: Omit<DialogProps, "onClose">) {
  // The role is fixed on opening, so that someone else's change cannot turn the question round.
  const [asking, ask] = useState<Role | "remove" | null>(null);
  const otherRole = member.role === "admin" ? "viewer" : "admin";
  const dialog = { member, isMe, onClose: () => ask(null) };
  return (
    <div className="flex justify-end gap-2">
      <Button size="sm" needs="admin" onClick={() => ask(otherRole)}>
        Make {otherRole}
      </Button>
      <Button size="sm" needs="admin" aria-label={`Remove ${member.email}`} onClick={() => ask("remove")}>
        Remove
      </Button>
      {asking === "remove" ? <Remove {...dialog} /> : asking && <ChangeRole {...dialog} role={asking} />}
    </div>
  );
}
