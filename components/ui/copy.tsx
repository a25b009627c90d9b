"use client";

import clsx from "clsx";
import { Check, Copy } from "lucide-react";
import { type ComponentProps, useEffect, useState } from "react";
import { Button } from "./button";

async function writeClipboard(text: string) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Browsers offer that API only over HTTPS and on loopback, and Landfall is also reached on a LAN.
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
}

function useCopy(text: string | (() => string | Promise<string>)) {
  const [state, setState] = useState<"Copied" | "Could not copy" | null>(null);
  useEffect(() => {
    const timer = state && setTimeout(() => setState(null), 1_500);
    return () => clearTimeout(timer ?? undefined);
  }, [state]);

  async function copy() {
    try {
      await writeClipboard(typeof text === "string" ? text : await text());
      setState("Copied");
    } catch {
      setState("Could not copy");
    }
  }
  return { state, copy, Icon: state === "Copied" ? Check : Copy };
}

/** Monospaced text that a click copies. It is cut to one line unless `wrap` is set. */
export function CopyText({ text, wrap, className }: { text: string; wrap?: boolean; className?: string }) {
  const { state, copy, Icon } = useCopy(text);
  return (
    <button
      type="button"
      onClick={copy}
      title={`Copy ${text}`}
      className={clsx(
        "group/copy relative inline-flex min-h-6 max-w-full items-center gap-1.5 rounded text-left font-mono text-[0.9em]",
        className,
      )}
    >
      <span className={wrap ? "wrap-anywhere" : "truncate"}>{text}</span>
      <Icon
        className={clsx(
          "size-3 text-muted",
          !state && "opacity-0 group-hover/copy:opacity-100 group-focus-visible/copy:opacity-100",
        )}
      />
      <span aria-live="polite" className="sr-only">
        {state}
      </span>
    </button>
  );
}

type CopyButtonProps = ComponentProps<typeof Button> & { text: Parameters<typeof useCopy>[0] };

export function CopyButton({ text, children = "Copy", ...props }: CopyButtonProps) {
  const { state, copy, Icon } = useCopy(text);
  return (
    <Button size="sm" {...props} onClick={copy}>
      <Icon /> <span aria-live="polite">{state ?? children}</span>
    </Button>
  );
}
