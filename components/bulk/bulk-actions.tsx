"use client";

import dynamic from "next/dynamic";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Loading } from "@/components/ui/states";
import type { BulkTargets } from "./bulk-targets";

const RedeliverForm = dynamic(
  () => import("@/components/redelivery/bulk-form").then((module) => module.BulkRedeliverForm),
  {
    loading: Loading,
  },
);
const ResendForm = dynamic(
  () => import("@/components/redelivery/bulk-form").then((module) => module.BulkResendForm),
  {
    loading: Loading,
  },
);
const BulkCopyForm = dynamic(
  () => import("@/components/files/bulk-copy-form").then((module) => module.BulkCopyForm),
  { loading: Loading },
);
const BulkEraseForm = dynamic(
  () => import("@/components/retention/bulk-erase-form").then((module) => module.BulkEraseForm),
  { loading: Loading },
);

const ACTIONS = {
  redeliver: { title: "Redeliver from the provider", needs: "operate", Form: RedeliverForm },
  resend: { title: "Resend to your app", needs: "operate", Form: ResendForm },
  copy: { title: "Copy files from the provider", needs: "operate", Form: BulkCopyForm },
  erase: { title: "Erase jobs' content", needs: "admin", Form: BulkEraseForm },
} as const;
type Action = keyof typeof ACTIONS;

/** `opens` gives the props of an action's `Button`. Render `dialog` outside any menu. */
export function useBulkActions({ selection = [], filter = {} }: Partial<BulkTargets>) {
  // The targets are fixed when the dialog opens, since the list behind it keeps changing.
  const [chosen, setChosen] = useState<{ action: Action; targets: BulkTargets } | null>(null);
  const close = () => setChosen(null);
  const { title, Form } = ACTIONS[chosen?.action ?? "redeliver"];
  return {
    opens: (action: Action) => ({
      needs: ACTIONS[action].needs,
      onClick: () => setChosen({ action, targets: { selection, filter } }),
    }),
    dialog: chosen && (
      <Dialog open onClose={close} title={title}>
        <Form {...chosen.targets} onClose={close} />
      </Dialog>
    ),
  };
}

/** For the files of every job. */
export function BulkCopy({ label }: { label: string }) {
  const { opens, dialog } = useBulkActions({});
  return (
    <>
      <Button {...opens("copy")}>{label}</Button>
      {dialog}
    </>
  );
}
