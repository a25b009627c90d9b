"use client";

import { Search } from "lucide-react";
import { useEffect, useState } from "react";
import { Button } from "@/components/ui/button";
import { useBrowserValue } from "@/components/ui/use-browser-value";
import { Palette } from "./palette";

/** The palette is loaded with the page, so that no key typed right after the shortcut is lost. */
export function PaletteButton() {
  const [isOpen, setOpen] = useState(false);
  const isApple = useBrowserValue(() => /Mac|iPad/.test(navigator.userAgent), false);
  useEffect(() => {
    function toggle(event: KeyboardEvent) {
      if (!(event.metaKey || event.ctrlKey) || event.shiftKey || event.key?.toLowerCase() !== "k") return;
      event.preventDefault();
      // Leaving the page would throw away a form that is open in a dialog.
      setOpen(!document.querySelector("dialog[open]"));
    }
    document.addEventListener("keydown", toggle);
    return () => document.removeEventListener("keydown", toggle);
  }, []);

  return (
    <>
      <Button
        variant="ghost"
        aria-keyshortcuts="Control+K Meta+K"
        onClick={() => setOpen(true)}
        className="font-normal lg:w-48 lg:border-line lg:bg-page"
      >
        <Search />
        <span className="max-lg:sr-only">Go to…</span>
        <kbd aria-hidden className="ml-auto font-sans text-xs max-lg:hidden">
          {isApple ? "⌘K" : "Ctrl K"}
        </kbd>
      </Button>
      {isOpen && <Palette onClose={() => setOpen(false)} />}
    </>
  );
}
