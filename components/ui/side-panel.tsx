"use client";

import clsx from "clsx";
import { ChevronDown, ChevronUp, Maximize2, X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Button, ButtonLink } from "./button";
import { useKeys } from "./use-keys";

const ID = "side-panel";

/** What is invisible is also out of reach of Tab and of a screen reader. */
const COVERS_A_PHONE =
  "visible max-md:[body:has(&)]:invisible max-md:[body:has(&)]:overflow-hidden max-md:[body:has(&)_dialog]:visible";

export const focusSidePanel = () => document.getElementById(ID)?.focus({ preventScroll: true });

interface SidePanelProps {
  title: string;
  /** The same content as a page of its own. When it changes, the panel takes the focus again. */
  href: string;
  /** Opens the row above (-1) or below (1). */
  onStep?: (by: number) => void;
  onClose: () => void;
  children: ReactNode;
}

/** Render it while a row is selected. The list beside it stays in use, except on a phone, where it is covered. */
export function SidePanel({ title, href, onStep, onClose, children }: SidePanelProps) {
  const ref = useRef<HTMLElement>(null);
  const bar = useRef<HTMLDivElement>(null);
  useEffect(() => {
    ref.current?.scrollTo(0, 0);
    // Whoever steps with the bar's buttons will press them again.
    if (!bar.current?.contains(document.activeElement)) focusSidePanel();
  }, [href]);
  useKeys({ Escape: onClose });

  return (
    <aside
      ref={ref}
      id={ID}
      tabIndex={-1}
      aria-label={title}
      className={clsx(
        "fixed inset-y-0 right-0 z-20 w-full scroll-pt-14 overflow-y-auto overscroll-contain bg-surface shadow-2xl outline-none md:w-[min(44rem,60vw)] md:border-l",
        COVERS_A_PHONE,
      )}
    >
      <div
        ref={bar}
        className="sticky top-0 z-10 flex h-12 items-center gap-0.5 border-b bg-surface pr-2 pl-4 md:pl-5"
      >
        <h2 className="mr-auto truncate font-medium text-dense text-muted">{title}</h2>
        {onStep && (
          <>
            <Button
              variant="ghost"
              aria-label="Previous row"
              title="Previous row (↑)"
              onClick={() => onStep(-1)}
            >
              <ChevronUp />
            </Button>
            <Button variant="ghost" aria-label="Next row" title="Next row (↓)" onClick={() => onStep(1)}>
              <ChevronDown />
            </Button>
          </>
        )}
        <ButtonLink href={href} variant="ghost">
          <Maximize2 className="size-3.5" /> Open as a page
        </ButtonLink>
        <Button variant="ghost" aria-label="Close" title="Close (Esc)" onClick={onClose}>
          <X />
        </Button>
      </div>
      <div className="relative isolate flex flex-col gap-5 p-4 md:p-5">{children}</div>
    </aside>
  );
}
