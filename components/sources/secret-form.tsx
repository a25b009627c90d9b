"use client";

import type { ComponentProps } from "react";
import { useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Field, Input } from "@/components/ui/form";
import { useMay } from "@/components/ui/me";
import { Notice } from "@/components/ui/notice";
import { useDraft } from "@/components/ui/use-draft";
import type { SourceView } from "@/lib/sources/schemas";
import { useProviderOf } from "./use-sources";

/** Hidden as it is typed, and never filled with the password that the browser keeps for this site. */
export function SecretInput(props: ComponentProps<typeof Input>) {
  return <Input type="password" autoComplete="new-password" {...props} />;
}

const liveIds = ({ secrets }: SourceView) => secrets.flatMap(({ id, live }) => (live ? id : [])).join();

export function SecretForm({ source, onSaved }: { source: SourceView; onSaved?: () => void }) {
  const hint = useProviderOf(source)?.secretHint;
  const isAdmin = useMay("admin");
  const draft = useDraft({ secret: "" });
  const { secret } = draft.values;
  const add = useApiMutation("POST", `/sources/${source.slug}/secrets`, {
    onSuccess: () => draft.set("secret", ""),
  });

  if (source.environment.secrets) {
    return (
      <Notice tone="neutral">
        The secret comes from <code className="font-mono">{source.environment.secrets}</code> in the
        environment. Change it there and restart. To rotate, list both secrets, separated by a comma.
      </Notice>
    );
  }
  return (
    <form
      className="flex flex-col gap-2"
      onSubmit={(event) => {
        event.preventDefault();
        add.mutate({ secret }, { onSuccess: onSaved });
      }}
    >
      <Field
        label={source.canVerify ? "Another signing secret" : "Signing secret"}
        hint={`${hint ?? ""} It is encrypted, and never shown again.`}
        error={add.error?.message.replace(/^secret: /, "The secret ")}
      >
        <div className="flex gap-2">
          <SecretInput
            required
            disabled={!isAdmin}
            placeholder="Paste the secret"
            value={secret}
            onChange={(event) => draft.set("secret", event.target.value)}
            className="flex-1"
          />
          <Button
            type="submit"
            variant={source.canVerify && !secret ? "secondary" : "primary"}
            needs="admin"
            busy={add.isPending}
          >
            Save secret
          </Button>
        </div>
      </Field>
      {add.data && !secret && liveIds(add.data) === liveIds(source) && (
        <Notice tone={add.data.alreadyLive ? "neutral" : "good"}>
          {add.data.alreadyLive
            ? "That secret is already live, so nothing changed."
            : "The secret was saved."}
        </Notice>
      )}
    </form>
  );
}
