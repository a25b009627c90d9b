import { Checkbox } from "@/components/ui/form";
import { plural } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import { MAX_JOBS_PER_REQUEST } from "@/lib/polling/limits";
import type { PastedIds } from "./parse-ids";

interface Props {
  pasted: PastedIds;
  chosen: string[];
  onChoose: (word: string, isId: boolean) => void;
}

/** What was read from the pasted text, for someone to confirm or correct. */
export function IdChoices({ pasted: { ids, leftOut, otherSources }, chosen, onChoose }: Props) {
  const isChosen = new Set(chosen);
  const list = (label: string, words: string[]) => (
    <ul aria-label={label} className="max-h-32 overflow-y-auto rounded-md border px-2 py-1 font-mono text-xs">
      {words.slice(0, MAX_JOBS_PER_REQUEST).map((word) => (
        <li key={word} className="wrap-anywhere">
          <Checkbox
            label={word}
            checked={isChosen.has(word)}
            onChange={({ target }) => onChoose(word, target.checked)}
          />
        </li>
      ))}
    </ul>
  );
  return (
    <>
      {ids.length > 0 && list("Ids found", ids)}
      {leftOut.length > 0 && (
        <details open={ids.length === 0}>
          <summary className="cursor-pointer text-muted">
            {plural(leftOut.length, "word")} left out. Tick any that is an id.
          </summary>
          {list("Left out", leftOut)}
        </details>
      )}
      {otherSources.length > 0 && (
        <Notice tone="warn">
          Rows of other sources are left out: {otherSources.slice(0, 10).join(", ")}. Choose each source in
          turn.
        </Notice>
      )}
    </>
  );
}
