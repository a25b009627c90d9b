"use client";

import { FieldsForm } from "@/components/access/fields-form";
import { useApiMutation } from "@/components/ui/api";
import { Dialog, SubmitOrCancel } from "@/components/ui/dialog";
import { Field, Input, Select } from "@/components/ui/form";

export function AddChannel({ onClose }: { onClose: () => void }) {
  const create = useApiMutation("POST", "/alert-channels", { onSuccess: onClose });

  return (
    <Dialog open onClose={onClose} title="Add a channel">
      <FieldsForm names={["name", "url", "format"]} onSubmit={create.mutate}>
        <Field label="Name">
          <Input name="name" required maxLength={100} autoComplete="off" placeholder="On call" />
        </Field>
        <Field label="Webhook URL" hint="It is encrypted, and only its host is shown again.">
          <Input
            name="url"
            required
            inputMode="url"
            autoComplete="off"
            placeholder="https://hooks.slack.com/services/..."
          />
        </Field>
        <Field
          label="Format"
          hint="Mattermost accepts Slack's format. So does Discord, if you add /slack to its URL."
        >
          <Select name="format">
            <option value="slack">Slack-compatible</option>
            <option value="json">Plain JSON</option>
          </Select>
        </Field>
        <SubmitOrCancel request={create} onCancel={onClose} fields={{ name: "The name", url: "The URL" }}>
          Add
        </SubmitOrCancel>
      </FieldsForm>
    </Dialog>
  );
}
