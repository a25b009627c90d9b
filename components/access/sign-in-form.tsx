"use client";

import { useEffect, useState } from "react";
import { useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Field, Input } from "@/components/ui/form";
import { PageHeader } from "@/components/ui/layout";
import { ErrorNotice } from "@/components/ui/notice";
import { FieldsForm } from "./fields-form";

export function SignInForm({ next }: { next: string }) {
  const [isReady, setReady] = useState(false);
  useEffect(() => setReady(true), []);
  const signIn = useApiMutation("POST", "/api/auth/sign-in/email", {
    onSuccess: () => location.replace(next + location.hash),
  });
  return (
    <>
      <PageHeader title="Sign in" />
      <FieldsForm names={["email", "password"]} onSubmit={signIn.mutate}>
        <Field label="Email">
          <Input name="email" type="email" autoComplete="username" required autoFocus />
        </Field>
        <Field label="Password">
          <Input name="password" type="password" autoComplete="current-password" required />
        </Field>
        <ErrorNotice error={signIn.error} fields={{ email: "The email address", password: "The password" }} />
        <Button
          type="submit"
          variant="primary"
          disabled={!isReady}
          busy={signIn.isPending || signIn.isSuccess}
        >
          Sign in
        </Button>
      </FieldsForm>
      <details className="text-muted text-xs/5">
        <summary>No account, or locked out?</summary>
        <p className="mt-1">
          Ask an admin to invite you. For the very first account, open the link that Landfall prints when it
          starts. To reset a forgotten password, run{" "}
          <code className="whitespace-nowrap">landfall reset-password</code> on the server.
        </p>
      </details>
    </>
  );
}
