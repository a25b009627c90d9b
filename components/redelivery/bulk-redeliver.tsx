"use client";

import dynamic from "next/dynamic";
import { useState } from "react";
import { useFilteredState } from "@/components/forwards/use-filtered-state";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { formatCount } from "@/components/ui/format";
import { Loading } from "@/components/ui/states";
import type { BulkTargets } from "./bulk-form";

const BulkForm = dynamic(() => import("./bulk-form").then((module) => module.BulkForm), { loading: Loading });

/** For the selected jobs or, with none selected, all that match `filter`, which holds the list's query parameters. */
export function BulkRedeliver({ selection = [], filter = {} }: Partial<BulkTargets>) {
  // Fixed when the dialog opens, since the list behind it keeps changing.
  const [targets, setTargets] = useState<BulkTargets | null>(null);
  const verb = useFilteredState() ? "Resend" : filter.files ? "Copy" : "Redeliver";
  const close = () => setTargets(null);
  return (
    <>
      <Button writes onClick={() => setTargets({ selection, filter })}>
        {selection.length > 0 ? `${verb} ${formatCount(selection.length)} selected…` : `${verb} all…`}
      </Button>
      <Dialog open={targets !== null} onClose={close} title="Redeliver, resend or copy">
        {targets && <BulkForm {...targets} onClose={close} />}
      </Dialog>
    </>
  );
}
