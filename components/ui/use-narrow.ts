import { useSyncExternalStore } from "react";

/** Below Tailwind's `lg`. */
const narrowScreen = () => matchMedia("(width < 64rem)");

function subscribe(onChange: () => void) {
  const query = narrowScreen();
  query.addEventListener("change", onChange);
  return () => query.removeEventListener("change", onChange);
}

export function useNarrow(): boolean {
  return useSyncExternalStore(
    subscribe,
    () => narrowScreen().matches,
    () => false,
  );
}
