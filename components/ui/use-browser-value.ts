import { useSyncExternalStore } from "react";

const never = () => () => {};

/** What only the browser knows. `onServer` stands in for it on the server, and until its HTML is taken over. */
export const useBrowserValue = <Value>(read: () => Value, onServer: Value) =>
  useSyncExternalStore(never, read, () => onServer);
