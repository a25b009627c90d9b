"use client";

import { useState } from "react";
import { apiPath, useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { ROLES } from "@/lib/auth/roles";
import type { Member } from "@/lib/auth/schemas";
import { MemberTokens } from "./member-tokens";
import { RoleField } from "./role-field";

interface DialogProps {
  member: Member;
  isMe: boolean;
  onClose: () => void;
}

function ChangeRole({ member, isMe, onClose }: DialogProps) {
  const [role, setRole] = useState(member.role);
  const [picked, pick] = useState<string[]>([]);
  const change = useApiMutation("PATCH", `/members/${member.id}`, {
    // Only an admin may read this page's lists again.
    onSuccess: () => (isMe ? location.reload() : onClose()),
  });
  const isDemotion = ROLES.indexOf(role) > ROLES.indexOf(member.role);
  return (
    <Confirm
      open
      onClose={onClose}
      title={`Change the role of ${member.email}`}
      confirmLabel={role === member.role ? "Change role" : `Make ${role}`}
      disabled={role === member.role}
      onConfirm={() =>
        change.mutate(isDemotion && picked.length > 0 ? { role, revokeTokens: picked } : { role })
      }
      busy={change.isPending}
      error={change.error}
    >
      <RoleField role={role} onChange={setRole} />
      {isDemotion && member.role === "admin" && (
        <p>
          Invitations that they sent stop working.{" "}
          {isMe && "You will not be able to change it back yourself."}
        </p>
      )}
      {isDemotion && <MemberTokens email={member.email} newRole={role} picked={picked} onPick={pick} />}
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
        They are signed out everywhere, and invitations that they sent stop working.{" "}
        {isMe && "This is your own account."}
      </p>
      <MemberTokens email={member.email} newRole={null} picked={revokeTokens} onPick={pick} />
    </Confirm>
  );
}

export function MemberActions({ member, isMe }: Omit<DialogProps, "onClose">) {
  const [asking, ask] = useState<"role" | "remove" | null>(null);
  const dialog = { member, isMe, onClose: () => ask(null) };
  return (
    <div className="flex justify-end gap-1">
      <Button
        size="sm"
        variant="ghost"
        needs="admin"
        aria-label={`Change role of ${member.email}`}
        onClick={() => ask("role")}
      >
        Change role
      </Button>
      <Button
        size="sm"
        variant="ghost"
        needs="admin"
        aria-label={`Remove ${member.email}`}
        onClick={() => ask("remove")}
      >
        Remove
      </Button>
      {asking === "remove" ? <Remove {...dialog} /> : asking && <ChangeRole {...dialog} />}
    </div>
  );
}
