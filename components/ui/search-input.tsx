"use client";

import clsx from "clsx";
import { Search } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { Input } from "./form";
import { useKeys } from "./use-keys";

const TYPING_PAUSE_MS = 200;

interface SearchInputProps {
  label: string;
  placeholder?: string;
  value: string;
  /** Called when the typing pauses. */
  onChange: (value: string) => void;
  className?: string;
}

/** The page's search box, which `/` reaches. */
export function SearchInput({ label, placeholder = label, value, onChange, className }: SearchInputProps) {
  const ref = useRef<HTMLInputElement>(null);
  // `value` lags behind the keys, so what was typed rules until the box is left, or Back is pressed.
  const [typed, setTyped] = useState<string | null>(null);
  useKeys({ "/": () => ref.current?.select() });

  function send() {
    if (typed !== null && typed !== value) onChange(typed);
  }
  const commit = useEffectEvent(send);
  useEffect(() => {
    if (typed === null) return;
    const timer = setTimeout(commit, TYPING_PAUSE_MS);
    const followHistory = () => setTyped(null);
    addEventListener("popstate", followHistory);
    return () => {
      clearTimeout(timer);
      removeEventListener("popstate", followHistory);
    };
  }, [typed]);

  return (
    <div className={clsx("relative", className)}>
      <Search className="pointer-events-none absolute top-2 left-2.5 text-muted" />
      <Input
        ref={ref}
        type="search"
        aria-label={label}
        placeholder={placeholder}
        value={typed ?? value}
        onChange={(event) => setTyped(event.target.value)}
        onBlur={() => {
          send();
          setTyped(null);
        }}
        onKeyDown={(event) => ["Enter", "ArrowDown"].includes(event.key) && event.currentTarget.blur()}
        className="peer w-full pl-8"
      />
      <kbd className="pointer-events-none absolute top-1.5 right-2 hidden rounded border px-1.5 text-muted text-xs/4.5 sm:peer-placeholder-shown:block">
        /
      </kbd>
    </div>
  );
}
