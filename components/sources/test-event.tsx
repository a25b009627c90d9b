"use client";

import { Send } from "lucide-react";
import { useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import type { SourceView } from "@/lib/sources/schemas";

export function TestEvent({ source: { slug, canVerify, providerLabel } }: { source: SourceView }) {
  const send = useApiMutation("POST", `/sources/${slug}/test`);
  const result = send.data;
  return (
    <div className="flex flex-col gap-2">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <Button needs="admin" disabled={!canVerify} busy={send.isPending} onClick={() => send.mutate()}>
          <Send /> Send a test event
        </Button>
        <span className="text-muted text-xs">
          {canVerify ? "Test events are not counted or forwarded." : "Save the secret or account id first."}
        </span>
      </div>
      <ErrorNotice error={send.error} />
      {result && (
        <Notice tone={result.reason ? "warn" : "good"} title={`The test event was ${result.verdict}`}>
          {result.signed
            ? "Landfall signed it with the saved secret. Only a real webhook proves that the sender uses the same one."
            : `Only ${providerLabel} can sign its webhooks, so the sample was stored without verification.`}{" "}
          <TextLink href={`/deliveries/${result.deliveryId}`}>See the delivery</TextLink>
        </Notice>
      )}
    </div>
  );
}
