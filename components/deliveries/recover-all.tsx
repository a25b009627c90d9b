"use client";

import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { formatCount, plural } from "@/components/ui/format";
import { Loaded } from "@/components/ui/states";
import { type RecoveryFilter, useRecovery } from "./recovery-offer";

/** Recovers all that match the list's filter. The shell's bar shows the progress. */
export function RecoverAll({ filter, label }: { filter: RecoveryFilter; label: string }) {
  const [isOpen, setOpen] = useState(false);
  const close = () => setOpen(false);
  const { count, start } = useRecovery(isOpen ? filter : null, close);
  const isHopeless =
    !count.data || (count.data.recoverable === 0 && count.data.checked === count.data.matching);

  return (
    <>
      <Button needs="operate" onClick={() => setOpen(true)}>
        {label}…
      </Button>
      <Confirm
        open={isOpen}
        onClose={close}
        title={`${label}?`}
        confirmLabel={label}
        onConfirm={() => start.mutate(filter)}
        disabled={isHopeless}
        busy={start.isPending}
        error={start.error}
      >
        <Loaded query={count}>
          {({ matching, checked, recoverable }) => (
            <>
              <p className="font-medium">
                {plural(matching, "delivery matches", "deliveries match")}.{" "}
                {checked < matching && `In a sample of ${formatCount(checked)}, `}
                {formatCount(recoverable)} can be recovered now.
              </p>
              <p className="text-muted">
                {isHopeless
                  ? "Open one to see its cause, and fix that first."
                  : "Landfall checks each one again. Those that pass are stored and forwarded, unless they are duplicates. The rest stay here."}
              </p>
            </>
          )}
        </Loaded>
      </Confirm>
    </>
  );
}
