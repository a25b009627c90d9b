"use client";

import dynamic from "next/dynamic";
import { useState } from "react";
import { useMay } from "@/components/ui/me";

const PriceDialog = dynamic(() => import("./price-dialog").then((module) => module.PriceDialog), {
  ssr: false,
});

/** The new price takes the button away. The focus then goes to the nearest element around it that remains. */
function passOnFocus(button: HTMLElement | null) {
  return () => {
    if (!button || document.activeElement !== button) return;
    const around: HTMLElement[] = [];
    for (let parent = button.parentElement; parent; parent = parent.parentElement) around.push(parent);
    queueMicrotask(() => {
      const heir = around.find((element) => element.isConnected && element.matches("li, tr, section, main"));
      if (!heir || button.isConnected) return;
      heir.tabIndex = -1;
      heir.focus({ preventScroll: true });
    });
  };
}

/** Offers a price beside an unknown cost. Only admins see it. `source` is where that cost was seen. */
export function AddPrice({ model, source }: { model: string; source?: string | null }) {
  const [isOpen, setOpen] = useState(false);
  if (!useMay("admin")) return null;
  return (
    <>
      <button
        ref={passOnFocus}
        type="button"
        aria-label={`Add price for ${model}`}
        onClick={() => setOpen(true)}
        className="link -my-1 whitespace-nowrap py-1 font-normal text-xs"
      >
        Add price
      </button>
      {isOpen && <PriceDialog model={model} source={source} onClose={() => setOpen(false)} />}
    </>
  );
}
