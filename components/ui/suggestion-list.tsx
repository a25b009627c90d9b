import type { ReactNode } from "react";

export interface Suggestion {
  id: string;
  label: ReactNode;
  /** What the box holds once this is picked. Anything but blank keeps the list open. */
  text: string;
  onPick?: () => void;
}

interface SuggestionListProps {
  id: string;
  suggestions: Suggestion[];
  /** The position that the arrow keys have reached, or -1. */
  active: number;
  onPick: (suggestion: Suggestion) => void;
}

/** Hangs under a box, which keeps the focus and handles the keys. Each option's id is the list's and its position. */
export function SuggestionList({ id, suggestions, active, onPick }: SuggestionListProps) {
  return (
    <div
      id={id}
      role="listbox"
      aria-label="Suggestions"
      onMouseDown={(event) => event.preventDefault()}
      className="absolute top-full left-0 z-20 mt-1 w-full max-w-md rounded-lg border bg-surface p-1 shadow-lg"
    >
      {suggestions.map((suggestion, place) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the box handles the keys
        <div
          key={suggestion.id}
          id={`${id}-${place}`}
          role="option"
          tabIndex={-1}
          aria-selected={place === active}
          onClick={() => onPick(suggestion)}
          className="cursor-pointer truncate rounded-md px-2.5 py-1.5 hover:bg-subtle aria-selected:bg-accent-soft"
        >
          {suggestion.label}
        </div>
      ))}
    </div>
  );
}
