"use client";

import { Info } from "lucide-react";
import { type PointerEvent, type ReactNode, useId, useRef } from "react";

/** An explanation behind a small button. A mouse opens it by pointing, and a finger or a key by pressing. */
export function Hint({ about, children }: { about: string; children: ReactNode }) {
  const id = useId();
  const text = useRef<HTMLSpanElement>(null);
  const isMouse = (event: PointerEvent) => event.pointerType === "mouse";
  return (
    <span
      className="inline-flex align-middle"
      onPointerLeave={(event) => isMouse(event) && text.current?.hidePopover()}
    >
      <button
        type="button"
        aria-label={`About ${about}`}
        popoverTarget={id}
        popoverTargetAction="show"
        onPointerEnter={(event) => isMouse(event) && event.currentTarget.click()}
        className="-my-1 rounded p-1.25 text-muted hover:text-ink"
      >
        <Info className="size-3.5" />
      </button>
      <span
        ref={text}
        id={id}
        popover="auto"
        className="my-0! w-max max-w-72 px-3 py-2 text-xs/4.5 tracking-normal [position-area:bottom_span-right]"
      >
        {children}
      </span>
    </span>
  );
}
