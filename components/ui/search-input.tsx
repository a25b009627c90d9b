"use client";

import clsx from "clsx";
import { Search } from "lucide-react";
import { type KeyboardEvent, useEffect, useEffectEvent, useId, useRef, useState } from "react";
import { Input } from "./form";
import { type Suggestion, SuggestionList } from "./suggestion-list";
import { useKeys } from "./use-keys";

const TYPING_PAUSE_MS = 200;

interface SearchInputProps {
  label: string;
  placeholder?: string;
  value: string;
  /** Called when the typing pauses. */
  onChange: (value: string) => void;
  /** Called at once with what the box holds, and with nothing when it is left. */
  onType?: (text: string) => void;
  suggestions?: Suggestion[];
  className?: string;
}

/** The page's search box, which `/` reaches. */
export function SearchInput({
  label,
  placeholder = label,
  value,
  onChange,
  onType,
  suggestions,
  className,
}: SearchInputProps) {
  const ref = useRef<HTMLInputElement>(null);
  // `value` lags behind the keys, so what was typed rules until the box is left, or Back is pressed.
  const [typed, setTyped] = useState<string | null>(null);
  const [isSuggesting, setSuggesting] = useState(false);
  // By its id, since suggestions may come and go before Enter is pressed.
  const [activeId, setActiveId] = useState<string>();
  const listId = useId();
  const shown = (isSuggesting && suggestions) || [];
  const active = shown.findIndex(({ id }) => id === activeId);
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

  function suggestFor(text: string | null) {
    setSuggesting(text !== null);
    setActiveId(undefined);
    onType?.(text ?? "");
  }

  function pick({ text, onPick }: Suggestion) {
    setTyped(text);
    suggestFor(text || null);
    onPick?.();
  }

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>) {
    const { key } = event;
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (event.nativeEvent.isComposing) return;
    if (step && shown.length > 0)
      setActiveId(shown[(active < 0 && step < 0 ? shown.length : active) + step]?.id);
    else if (key === "Escape" && shown.length > 0) suggestFor(null);
    else if (key === "Enter" && shown[active]) pick(shown[active]);
    else if (key === "Enter" || key === "ArrowDown") event.currentTarget.blur();
    else return;
    event.preventDefault();
  }

  return (
    <div className={clsx("relative", className)}>
      <Search className="pointer-events-none absolute top-2 left-2.5 text-muted" />
      <Input
        ref={ref}
        type="search"
        aria-label={label}
        placeholder={placeholder}
        value={typed ?? value}
        autoComplete="off"
        aria-autocomplete={suggestions && "list"}
        aria-controls={shown.length > 0 ? listId : undefined}
        aria-activedescendant={active < 0 ? undefined : `${listId}-${active}`}
        onFocus={(event) => suggestFor(event.target.value)}
        onChange={(event) => {
          setTyped(event.target.value);
          suggestFor(event.target.value);
        }}
        onBlur={() => {
          send();
          setTyped(null);
          suggestFor(null);
        }}
        onKeyDown={onKeyDown}
        className="peer w-full pl-8"
      />
      <kbd className="pointer-events-none absolute top-1.5 right-2 hidden rounded border px-1.5 text-muted text-xs/4.5 sm:peer-placeholder-shown:block">
        /
      </kbd>
      {shown.length > 0 && <SuggestionList id={listId} suggestions={shown} active={active} onPick={pick} />}
    </div>
  );
}
