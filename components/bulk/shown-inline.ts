import { useEffect, useSyncExternalStore } from "react";

/** The runs that a page shows where they were started, so that the bar does not repeat them. */
let shown: string[] = [];
const listeners = new Set<() => void>();

function update(ids: string[]) {
  shown = ids;
  for (const notify of listeners) notify();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useShowInline(id: string): void {
  useEffect(() => {
    update([...shown, id]);
    return () => update(shown.filter((other) => other !== id));
  }, [id]);
}

export function useShownInline(): string[] {
  const snapshot = () => shown;
  return useSyncExternalStore(subscribe, snapshot, snapshot);
}
