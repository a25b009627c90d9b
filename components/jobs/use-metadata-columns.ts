import { createMultiParser, useQueryState } from "nuqs";
import { useEffect } from "react";
import { remember, useRemembered } from "@/components/ui/preferences";
import { SAYS_WHOSE } from "@/components/usage/use-usage-keys";
import { MAX_FILTER_VALUES } from "@/lib/jobs/metadata-pairs";
import { useMetadataKeys } from "./use-metadata-keys";

/** A blank value stands for the choice of no column. */
const chosenKeys = createMultiParser<string[]>({
  parse: (keys) => keys.map((key) => key.trim()).filter(Boolean),
  serialize: (keys) => (keys.length > 0 ? keys : [""]),
});

/** The model has a column already. */
function likeliestOf(keys: string[]): string[] {
  const key = keys.find((one) => SAYS_WHOSE.test(one)) ?? keys.find((one) => one !== "model");
  return key ? [key] : [];
}

/** More would leave a prompt no room on a laptop's screen. */
export const MOST_SHOWN = 4;

/** A row has two lines, so two keys share a column. */
export const columnsOf = (keys: string[]) =>
  [keys.slice(0, 2), keys.slice(2, MOST_SHOWN)].filter((column) => column.length > 0);

/** The keys that have a column: those in the URL, or else the last choice in this browser, or else a likely one. */
export function useMetadataColumns() {
  const [inUrl, setInUrl] = useQueryState("metadataColumn", chosenKeys);
  const stored = new URLSearchParams(useRemembered("columns"));
  const storedAs = (name: "key" | "likely") =>
    stored.has(name) ? stored.getAll(name).filter(Boolean) : null;
  const chosen = storedAs("key");

  // The likely key is remembered too, so that only a browser's first visit waits for the keys in use.
  const inUse = useMetadataKeys({ later: (inUrl ?? chosen ?? storedAs("likely")) !== null });
  const likely = inUse ? likeliestOf(inUse) : storedAs("likely");
  const toRemember = inUse && !chosen ? String(new URLSearchParams({ likely: likely?.[0] ?? "" })) : null;
  useEffect(() => {
    if (toRemember) remember("columns", toRemember);
  }, [toRemember]);

  return {
    inUse,
    keys: [...new Set(inUrl ?? chosen ?? likely)].slice(0, MAX_FILTER_VALUES),
    choose(keys: string[]) {
      remember("columns", String(new URLSearchParams(["", ...keys].map((key) => ["key", key]))));
      setInUrl(keys);
    },
  };
}
