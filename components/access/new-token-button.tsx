"use client";

import { Plus } from "lucide-react";
import { useState } from "react";
import { useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Dialog, SubmitOrCancel } from "@/components/ui/dialog";
import { Checkbox, Field, Input } from "@/components/ui/form";
import { SCOPES, type Scope } from "@/lib/auth/roles";
import { FieldsForm } from "./fields-form";
import { ShownOnce } from "./shown-once";

const SCOPE_TEXT: Record<Scope, string> = {
  read: "jobs, deliveries, forwards and metrics",
  expect: "tell Landfall which jobs to wait for",
  operate: "read, and redeliver, resend, recover and dismiss",
  admin: "everything, including secrets and the team",
};

function TokenForm({ onClose }: { onClose: () => void }) {
  const create = useApiMutation("POST", "/tokens");
  if (create.data) {
    return (
      <ShownOnce secret={create.data.token} onClose={onClose}>
        Send it in the header <code>Authorization: Bearer …</code>
      </ShownOnce>
    );
  }
  return (
    <FieldsForm
      names={["name", ...SCOPES]}
      onSubmit={(fields) =>
        create.mutate({ name: fields.name, scopes: SCOPES.filter((scope) => fields[scope]) })
      }
    >
      <Field label="Name" hint="Name it after what will use it. The audit trail shows this name.">
        <Input name="name" autoComplete="off" maxLength={100} required />
      </Field>
      <fieldset>
        <legend className="mb-1 font-medium">Scopes</legend>
        {SCOPES.map((scope) => (
          <Checkbox
            key={scope}
            name={scope}
            defaultChecked={scope === "read"}
            label={
              <>
                {scope}
                <span className="text-muted">: {SCOPE_TEXT[scope]}</span>
              </>
            }
          />
        ))}
      </fieldset>
      <SubmitOrCancel request={create} onCancel={onClose} fields={{ name: "The name", scopes: "Scopes" }}>
        Create token
      </SubmitOrCancel>
    </FieldsForm>
  );
}

export function NewTokenButton() {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button variant="primary" onClick={() => setOpen(true)}>
        <Plus /> New token
      </Button>
      <Dialog open={isOpen} onClose={() => setOpen(false)} title="New API token">
        <TokenForm onClose={() => setOpen(false)} />
      </Dialog>
    </>
  );
}
