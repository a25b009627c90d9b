"use client";

import { useState } from "react";
import { AddSource } from "@/components/sources/add-source";
import { SecretForm } from "@/components/sources/secret-form";
import { useProviders, useSources, useUpdateSource } from "@/components/sources/use-sources";
import { Button } from "@/components/ui/button";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import type { DeliveryDetail } from "@/lib/deliveries/schemas";
import type { Diagnosis } from "@/lib/ingest/diagnosis/schema";
import { sourcePath } from "@/lib/sources/paths";
import type { SourceView } from "@/lib/sources/schemas";
import { mendableAt, useRecovery } from "./recovery-offer";

export const SECRET_MAY_MEND: Diagnosis["code"][] = [
  "no_secret",
  "unexplained",
  "retired_secret",
  "other_source_secret",
];

function UseAccount({ source, account }: { source: SourceView; account: NonNullable<Diagnosis["account"]> }) {
  const update = useUpdateSource(source.slug);
  const isReplacing = Boolean(source.settings[account.setting]);
  return (
    <div className="flex flex-col items-start gap-2">
      <p className="wrap-anywhere">
        Is <code className="font-mono">{account.value}</code> your own {account.label}?
        {isReplacing && " It would replace the one that this source has."}
      </p>
      <Button
        variant={isReplacing ? "secondary" : "primary"}
        needs="admin"
        busy={update.isPending}
        onClick={() => update.mutate({ settings: { [account.setting]: account.value } })}
      >
        Yes, use this id
      </Button>
      <ErrorNotice error={update.error} />
    </div>
  );
}

/** This delivery may be the odd one out, so the secret is doubted only if it verifies nothing at all. */
function StillRejected({ source }: { source: SourceView }) {
  const { data: count } = useRecovery(mendableAt(source.slug, "rejected")).count;
  if (!count) return null;
  const newestHasMatched = source.secrets.find(({ live }) => live)?.lastMatchedAt;
  return newestHasMatched || count.recoverable > 0 ? (
    <Notice>
      The secret is saved. Other deliveries verify, but this one does not, so it may be forged or meant for
      another account.
    </Notice>
  ) : (
    <Notice tone="warn">
      The secret is saved, but this delivery does not verify with it. If it is the wrong secret, retire it in{" "}
      <TextLink href={sourcePath(source.slug, "secrets")}>the source's secrets</TextLink>.
    </Notice>
  );
}

function EnterSecret({ source }: { source: SourceView }) {
  const [wasSaved, setSaved] = useState(false);
  return (
    <>
      <SecretForm source={source} onSaved={() => setSaved(true)} />
      {wasSaved && <StillRejected source={source} />}
    </>
  );
}

/** The change to a source that the diagnosis calls for, to be made on the spot. */
export function MendSource({
  delivery,
  diagnosis: { code, takeIn, account },
}: {
  delivery: DeliveryDetail;
  diagnosis: Diagnosis;
}) {
  const slug = delivery.source ?? delivery.sentTo?.trim().toLowerCase();
  const source = useSources().data?.data.find((candidate) => candidate.slug === slug);
  const providers = useProviders();
  if (!takeIn && (code === "unknown_source" || code === "wrong_provider")) {
    return (
      <div>
        <AddSource slug={source ? "" : slug} staysHere />
      </div>
    );
  }
  if (!source) return null;
  // An id that has verified a real delivery is right, and one click must not swap it for a stranger's.
  if (account)
    return !(source.canVerify && source.connected) && <UseAccount source={source} account={account} />;
  const takesSecret = providers.some(({ name, secretHint }) => name === source.provider && secretHint);
  const mayMend = SECRET_MAY_MEND.includes(code) || (code === "unsigned" && !source.canVerify);
  return takesSecret && mayMend && <EnterSecret source={source} />;
}
