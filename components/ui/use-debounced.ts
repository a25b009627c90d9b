import { useEffect, useState } from "react";

const TYPING_PAUSE_MS = 100;

/** Follows `value` once it has stood still for a moment, so that not every key makes a request. */
export function useDebounced<Value>(value: Value, pauseMs = TYPING_PAUSE_MS): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), pauseMs);
    return () => clearTimeout(timer);
  }, [value, pauseMs]);
  return settled;
}
