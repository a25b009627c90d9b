"use client";

import { useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { DialogActions, SubmitOrCancel } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/form";
import { Notice } from "@/components/ui/notice";
import { FieldsForm } from "./fields-form";
import { NewPasswordField } from "./new-password-field";

export function ChangePassword({ email, onClose }: { email: string; onClose: () => void }) {
  const change = useApiMutation("POST", "/api/auth/change-password");
  if (change.isSuccess) {
    return (
      <>
        <Notice tone="good">Your password is changed, and your other browsers are signed out.</Notice>
        <DialogActions>
          <Button autoFocus onClick={onClose}>
            Done
          </Button>
        </DialogActions>
      </>
    );
  }
  return (
    <FieldsForm names={["currentPassword", "newPassword"]} onSubmit={change.mutate}>
      {/* Tells a password manager which entry to update. */}
      <input hidden readOnly autoComplete="username" value={email} />
      <Field label="Current password">
        <Input name="currentPassword" type="password" autoComplete="current-password" required />
      </Field>
      <NewPasswordField label="New password" name="newPassword" />
      <SubmitOrCancel
        request={change}
        onCancel={onClose}
        fields={{ currentPassword: "The current password", newPassword: "The new password" }}
      >
        Change password
      </SubmitOrCancel>
    </FieldsForm>
  );
}
