import { createMultiParser, useQueryState } from "nuqs";
import { useSyncExternalStore } from "react";
import { MAX_FILTER_VALUES } from "@/lib/jobs/metadata-pairs";
import { useMetadataKeys } from "./use-metadata-keys";

const STORAGE_KEY = "landfall.jobs.metadataColumns";
const SAYS_WHOSE = /customer|client|tenant|account|user|org|workspace/i;

/** A blank value stands for the choice of no column. */
const chosenKeys = createMultiParser<string[]>({
  parse: (keys) => keys.map((key) => key.trim()).filter(Boolean),
  serialize: (keys) => (keys.length > 0 ? keys : [""]),
});

/** A browser may refuse all storage. The choice then lasts as long as the URL does. */
function ifAllowed<Result>(use: () => Result): Result | null {
  try {
    return use();
  } catch {
    return null;
  }
}

function useRemembered(): string[] | null {
  const stored = useSyncExternalStore(
    () => () => {},
    () => ifAllowed(() => localStorage.getItem(STORAGE_KEY)),
    () => null,
  );
  return stored === null ? null : new URLSearchParams(stored).getAll("key");
}

/** The model has a column already. */
function likeliestOf(keys: string[]): string[] {
  const key = keys.find((one) => SAYS_WHOSE.test(one)) ?? keys.find((one) => one !== "model");
  return key ? [key] : [];
}

export type MetadataColumns = ReturnType<typeof useMetadataColumns>;

/** The keys that have a column: those in the URL, or else the last choice in this browser, or else a likely one. */
export function useMetadataColumns() {
  const [inUrl, setInUrl] = useQueryState("metadataColumn", chosenKeys);
  const remembered = useRemembered();
  const inUse = useMetadataKeys();
  return {
    inUse,
    keys: [...new Set(inUrl ?? remembered ?? likeliestOf(inUse))].slice(0, MAX_FILTER_VALUES),
    choose(keys: string[]) {
      const stored = String(new URLSearchParams(keys.map((key) => ["key", key])));
      ifAllowed(() => localStorage.setItem(STORAGE_KEY, stored));
      setInUrl(keys);
    },
  };
}
