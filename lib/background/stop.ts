import { processWide } from "@/lib/common/process-wide";

const state = processWide("background-stop", () => ({ controller: new AbortController() }));

/** Aborts when the process is stopping: long tasks save their place and return. */
export function stopSignal(): AbortSignal {
  return state.controller.signal;
}

export function signalStop(): void {
  state.controller.abort();
}
