"use client";

import { useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { type ApiError, api, useApiMutation } from "@/components/ui/api";
import type { ReplyOf } from "@/components/ui/api-types";
import { Button, ButtonLink } from "@/components/ui/button";
import { Field, Input } from "@/components/ui/form";
import { PageHeader } from "@/components/ui/layout";
import { ErrorNotice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import type { Offer } from "@/lib/auth/join";
import { FieldsForm } from "./fields-form";
import { NewPasswordField } from "./new-password-field";
import { ROLE_TEXT } from "./role-text";

function OfferForm({ token, offer }: { token: string; offer: Offer }) {
  const join = useApiMutation("POST", "/api/auth/join", {
    onSuccess: () => location.replace("/"),
  });
  return (
    <>
      <PageHeader
        title={offer.email ? "Join the team" : "Create your account"}
        description={
          offer.email ? ROLE_TEXT[offer.role] : "This first account is an admin, and can invite others."
        }
      />
      <FieldsForm names={["email", "password"]} onSubmit={(fields) => join.mutate({ ...fields, token })}>
        <Field label="Email" hint="You sign in with it. Landfall sends no email.">
          <Input
            name="email"
            type="email"
            autoComplete="username"
            defaultValue={offer.email ?? ""}
            readOnly={offer.email !== null}
            required
          />
        </Field>
        <NewPasswordField label="Password" name="password" />
        <ErrorNotice error={join.error} fields={{ email: "The email address", password: "The password" }} />
        <Button type="submit" variant="primary" busy={join.isPending || join.isSuccess}>
          Create account
        </Button>
      </FieldsForm>
    </>
  );
}

/** For a set-up link or an invitation. `remedy` says how to get a new one. */
export function JoinForm({ remedy }: { remedy: string }) {
  const token = useSearchParams().get("token") ?? "";
  const query = useQuery<ReplyOf<"POST", "/api/auth/offer">, ApiError>({
    queryKey: ["offer", token],
    queryFn: () => api("POST", "/api/auth/offer", { token }),
    staleTime: Number.POSITIVE_INFINITY,
  });
  return (
    <Loaded query={query}>
      {({ offer }) =>
        offer ? (
          <OfferForm token={token} offer={offer} />
        ) : (
          <>
            <PageHeader
              title="This link does not work"
              description={`It has been used, has expired, or was not copied in full. ${remedy}`}
            />
            <ButtonLink href="/sign-in">Go to sign-in</ButtonLink>
          </>
        )
      }
    </Loaded>
  );
}
