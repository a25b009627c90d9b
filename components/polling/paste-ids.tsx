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
export function PasteIdsDialog({ source, onClose }: { source?: string; onClose: () => void }) {
  return (
    <Dialog open onClose={onClose} title="Get jobs by their ids">
      <PasteIdsForm firstSource={source} onClose={onClose} />
    </Dialog>
  );
}

export function PasteIds({ source }: { source?: string }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button needs="operate" onClick={() => setOpen(true)}>
        <ClipboardPaste /> Paste ids
      </Button>
      {open && <PasteIdsDialog source={source} onClose={() => setOpen(false)} />}
    </>
  );
}
