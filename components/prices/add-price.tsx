"use client";

import { Plus } from "lucide-react";
import dynamic from "next/dynamic";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { useMay } from "@/components/ui/me";

const PriceDialog = dynamic(() => import("./price-dialog").then((module) => module.PriceDialog), {
  ssr: false,
});

/** Offers a price beside an unknown cost. Only admins see it. `source` is where that cost was seen. */
export function AddPrice({ model, source }: { model: string; source?: string | null }) {
  const [isOpen, setOpen] = useState(false);
  if (!useMay("admin")) return null;
  return (
    <>
      <Button size="sm" needs="admin" aria-label={`Add price for ${model}`} onClick={() => setOpen(true)}>
        <Plus /> Add price
      </Button>
      {isOpen && <PriceDialog model={model} source={source} onClose={() => setOpen(false)} />}
    </>
  );
}
