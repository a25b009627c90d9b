import { useEffect, useEffectEvent } from "react";

const OWNS_ITS_KEYS = "input:not([type=checkbox]), textarea, select, video, audio, [data-own-keys]";

/** Page-wide shortcuts by `KeyboardEvent.key`. They stay out of the way of typing and of open dialogs. */
export function useKeys(handlers: Record<string, () => void>) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const handler = handlers[event.key];
    if (!handler || event.defaultPrevented || event.metaKey || event.ctrlKey || event.altKey) return;
    if (document.querySelector("dialog[open], :popover-open")) return;
    if (event.key !== "Escape" && (event.target as Element).closest(OWNS_ITS_KEYS)) return;
    event.preventDefault();
    handler();
  });
  useEffect(() => {
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);
}
