"use client";

import { UserPlus } from "lucide-react";
import { useState } from "react";
import { useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Dialog, SubmitOrCancel } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/form";
import type { Role } from "@/lib/auth/roles";
import { FieldsForm } from "./fields-form";
import { RoleField } from "./role-field";
import { ShownOnce } from "./shown-once";

/** The server may know itself only by a loopback address, while this browser's address is sure to work. */
function reachable(link: string): string {
  const { hostname, pathname, search } = new URL(link);
  return hostname === "127.0.0.1" ? location.origin + pathname + search : link;
}

function InviteForm({ onClose }: { onClose: () => void }) {
  const [role, setRole] = useState<Role>("viewer");
  const invite = useApiMutation("POST", "/invitations");
  if (invite.data) {
    return (
      <ShownOnce secret={reachable(invite.data.url)} onClose={onClose}>
        Send this link to <span className="wrap-anywhere">{invite.data.email}</span>. It works once, within
        seven days.
      </ShownOnce>
    );
  }
  return (
    <FieldsForm names={["email"]} onSubmit={({ email }) => invite.mutate({ email, role })}>
      <Field label="Email" hint="Landfall sends no email. You get a link to pass on.">
        <Input name="email" type="email" autoComplete="off" required />
      </Field>
      <RoleField role={role} onChange={setRole} />
      <SubmitOrCancel request={invite} onCancel={onClose} fields={{ email: "The email address" }}>
        Create link
      </SubmitOrCancel>
    </FieldsForm>
  );
}

export function InviteButton() {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button variant="primary" onClick={() => setOpen(true)}>
        <UserPlus /> Invite
      </Button>
      <Dialog open={isOpen} onClose={() => setOpen(false)} title="Invite someone">
        <InviteForm onClose={() => setOpen(false)} />
      </Dialog>
    </>
  );
}
