"use client";

import { useState } from "react";
import { useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { Checkbox } from "@/components/ui/form";
import type { DeliveryDetail } from "@/lib/deliveries/schemas";
import type { Diagnosis } from "@/lib/ingest/diagnosis/schema";
import { recoverableText, useRecovery } from "./recovery-offer";

interface TakeInProps {
  delivery: DeliveryDetail;
  takeIn: NonNullable<Diagnosis["takeIn"]>;
}

export function TakeIn({ delivery, takeIn: { source, why } }: TakeInProps) {
  const [isOpen, setOpen] = useState(false);
  const [wantsAll, setWantsAll] = useState(false);
  const close = () => setOpen(false);
  const sentTo = delivery.source ?? delivery.sentTo ?? "";
  const alike = { source: sentTo, reason: delivery.reason ?? undefined, takeInAt: source };
  // A filter lists slugs with commas between, so it cannot name a slug that is blank or has one.
  const all = useRecovery(isOpen && /^[^,]*[^,\s][^,]*$/.test(sentTo) ? alike : null, close);
  const one = useApiMutation("POST", `/deliveries/${delivery.id}/recover`, {
    onSuccess: close,
  });

  return (
    <>
      <Button
        variant="primary"
        needs="operate"
        className="h-auto! min-h-8 py-1 max-w-full whitespace-normal! wrap-anywhere"
        onClick={() => setOpen(true)}
      >
        {why === "late" ? "Accept anyway…" : `Accept into ${source}…`}
      </Button>
      <Confirm
        open={isOpen}
        onClose={close}
        title={`Accept this delivery into ${source}?`}
        confirmLabel={wantsAll ? "Accept all" : "Accept"}
        onConfirm={() => (wantsAll ? all.start.mutate(alike) : one.mutate({ takeInAt: source }))}
        busy={one.isPending || all.start.isPending}
        error={one.error ?? all.start.error}
      >
        <p className="wrap-anywhere">
          Its signature is right for <strong>{source}</strong>
          {why === "late" ? ", but its timestamp is not" : ", though it was sent to another URL"}. Accepting
          it skips the time and URL checks, so a request that an attacker replayed would pass too.
        </p>
        <p>If its event is new, it is stored and forwarded like any other. If not, it changes nothing.</p>
        {all.count.data && all.count.data.recoverable > 1 && (
          <Checkbox
            checked={wantsAll}
            onChange={(event) => setWantsAll(event.target.checked)}
            label={`Accept all with this URL and reason that are signed for ${source} (${recoverableText(all.count.data)})`}
          />
        )}
      </Confirm>
    </>
  );
}
