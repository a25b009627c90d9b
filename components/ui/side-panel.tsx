"use client";

import { Maximize2, X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Button, ButtonLink } from "./button";
import { useKeys } from "./use-keys";

interface SidePanelProps {
  title: string;
  /** The same content as a page of its own. */
  href?: string;
  onClose: () => void;
  children: ReactNode;
}

/** Render it while a row is selected. It is not modal: the list beside it stays in use. */
export function SidePanel({ title, href, onClose, children }: SidePanelProps) {
  const ref = useRef<HTMLElement>(null);
  useEffect(() => ref.current?.focus({ preventScroll: true }), []);
  useKeys({ Escape: onClose });

  return (
    <aside
      ref={ref}
      tabIndex={-1}
      aria-label={title}
      className="fixed inset-y-0 right-0 z-20 flex w-full flex-col border-l bg-surface shadow-2xl outline-none md:w-[min(44rem,60vw)]"
    >
      <div className="flex h-12 shrink-0 items-center gap-1 border-b pr-2 pl-4">
        <h2 className="mr-auto truncate font-semibold">{title}</h2>
        <span className="mr-2 text-muted text-xs max-md:hidden">↑ ↓ to step, Esc to close</span>
        {href && (
          <ButtonLink href={href} variant="ghost" size="sm">
            <Maximize2 /> Open as a page
          </ButtonLink>
        )}
        <Button variant="ghost" size="sm" aria-label="Close" onClick={onClose}>
          <X />
        </Button>
      </div>
      <div className="relative overflow-y-auto overscroll-contain p-4">
        <div className="flex flex-col gap-5">{children}</div>
      </div>
    </aside>
  );
}
