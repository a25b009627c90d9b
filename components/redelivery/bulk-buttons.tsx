"use client";

import dynamic from "next/dynamic";
import { type ComponentType, useState } from "react";
import { useFilteredState } from "@/components/forwards/use-filtered-state";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { formatCount } from "@/components/ui/format";
import { Loading } from "@/components/ui/states";
import type { BulkTargets } from "./bulk-targets";

const BulkForm = dynamic(() => import("./bulk-form").then((module) => module.BulkForm), { loading: Loading });
const BulkCopyForm = dynamic(
  () => import("@/components/files/bulk-copy-form").then((module) => module.BulkCopyForm),
  { loading: Loading },
);
const BulkEraseForm = dynamic(
  () => import("@/components/retention/bulk-erase-form").then((module) => module.BulkEraseForm),
  { loading: Loading },
);

interface BulkButtonProps extends Partial<BulkTargets> {
  label: string;
  title: string;
  needs?: "operate" | "admin";
  form: ComponentType<BulkTargets & { onClose: () => void }>;
}

function BulkButton({
  selection = [],
  filter = {},
  label,
  title,
  needs = "operate",
  form: Form,
}: BulkButtonProps) {
  // Fixed when the dialog opens, since the list behind it keeps changing.
  const [targets, setTargets] = useState<BulkTargets | null>(null);
  const close = () => setTargets(null);
  return (
    <>
      <Button needs={needs} onClick={() => setTargets({ selection, filter })}>
        {label}
      </Button>
      <Dialog open={targets !== null} onClose={close} title={title}>
        {targets && <Form {...targets} onClose={close} />}
      </Dialog>
    </>
  );
}

export function BulkRedeliver(targets: Partial<BulkTargets>) {
  const verb = useFilteredState() ? "Resend" : "Redeliver";
  const which = targets.selection?.length ? `${formatCount(targets.selection.length)} selected` : "all";
  return (
    <BulkButton {...targets} label={`${verb} ${which}…`} title="Redeliver or resend jobs" form={BulkForm} />
  );
}

export function BulkCopy({ label = "Copy files…", ...targets }: Partial<BulkTargets> & { label?: string }) {
  return <BulkButton {...targets} label={label} title="Copy past jobs' files" form={BulkCopyForm} />;
}

export function BulkErase(targets: Partial<BulkTargets>) {
  return (
    <BulkButton {...targets} label="Erase…" title="Erase jobs' content" needs="admin" form={BulkEraseForm} />
  );
}
