"use client";

import { ClipboardPaste } from "lucide-react";
import dynamic from "next/dynamic";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Loading } from "@/components/ui/states";

const PasteIdsForm = dynamic(() => import("./paste-ids-form").then((module) => module.PasteIdsForm), {
  loading: Loading,
});

/** `source` is the one chosen at first. */
export function PasteIds({ source }: { source?: string }) {
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <Button needs="operate" onClick={() => setOpen(true)}>
        <ClipboardPaste /> Paste ids
      </Button>
      <Dialog open={open} onClose={close} title="Get jobs by their ids">
        <PasteIdsForm firstSource={source} onClose={close} />
      </Dialog>
    </>
  );
}
