"use client";

import { type ComponentProps, useState } from "react";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";

export const WHAT_ERASED_LACKS = "the outcome, but no outputs, error, metadata or provider's body";

type Props = ComponentProps<typeof Button> & { erased: boolean; onResend: () => void };

/** One click resends, unless the job was erased: that is said first. */
export function ResendButton({ erased, onResend, ...button }: Props) {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button needs="operate" {...button} onClick={() => (erased ? setAsking(true) : onResend())} />
      <Confirm
        open={isAsking}
        onClose={() => setAsking(false)}
        title="This job was erased"
        confirmLabel="Resend anyway"
        onConfirm={() => {
          setAsking(false);
          onResend();
        }}
      >
        <p>Your app will get {WHAT_ERASED_LACKS}.</p>
      </Confirm>
    </>
  );
}
