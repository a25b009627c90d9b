"use client";

import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/form";
import { useDraft } from "@/components/ui/use-draft";
import type { ProviderView, SourceView } from "@/lib/sources/schemas";
import { SecretInput } from "./secret-form";
import { SourceForm } from "./source-form";
import { useUpdateSource } from "./use-sources";

const setBy = (variable: string | null) => variable && `Set by the environment variable ${variable}.`;

function RemoveKey({ source }: { source: SourceView }) {
  const [isOpen, setOpen] = useState(false);
  const update = useUpdateSource(source.slug);
  return (
    <>
      <Button variant="ghost" needs="admin" onClick={() => setOpen(true)}>
        Remove the key
      </Button>
      <Confirm
        open={isOpen}
        onClose={() => setOpen(false)}
        title="Remove the API key?"
        confirmLabel="Remove"
        danger
        onConfirm={() => update.mutate({ apiKey: null })}
        busy={update.isPending}
        error={update.error}
      >
        Webhooks will still arrive, but this source's jobs can no longer be polled or redelivered.
      </Confirm>
    </>
  );
}

export function ApiForm({ source, provider }: { source: SourceView; provider: ProviderView }) {
  const draft = useDraft({ apiKey: "", apiUrl: source.apiUrl ?? "" });
  const { environment, hasApiKey } = source;
  return (
    <SourceForm
      source={source}
      label="Save API access"
      change={{ ...draft.changes, apiKey: draft.values.apiKey.trim() || undefined }}
      fields={{ apiKey: "The API key", apiUrl: "The API URL" }}
      onSaved={draft.clear}
      otherActions={hasApiKey && !environment.apiKey && <RemoveKey source={source} />}
    >
      <Field label="API key" hint={setBy(environment.apiKey) ?? provider.apiKeyHint}>
        <SecretInput
          disabled={environment.apiKey !== null}
          placeholder={hasApiKey ? "A key is set" : "Paste the key"}
          value={draft.values.apiKey}
          onChange={(event) => draft.set("apiKey", event.target.value)}
        />
      </Field>
      <Field
        label="API URL"
        hint={
          setBy(environment.apiUrl) ??
          "The key is sent only to this address. If you change it, enter the key again."
        }
      >
        <Input
          disabled={environment.apiUrl !== null}
          placeholder={provider.defaultApiUrl ?? ""}
          value={draft.values.apiUrl}
          onChange={(event) => draft.set("apiUrl", event.target.value)}
        />
      </Field>
    </SourceForm>
  );
}
