import { distance } from "fastest-levenshtein";

const lettersOf = (name: string) => name.toUpperCase().replace(/[^A-Z0-9]/g, "");
const sorted = (letters: string) => [...letters].sort().join("");

/** The shorter a name, the sooner a small change makes it another program's. */
const slipsAllowed = ({ length }: string) => (length < 10 ? 0 : length < 14 ? 1 : 2);

/** The known name that `name` was probably meant to be: but for case, underscores, the prefix, or a slip. */
export function nearMissOf(name: string, known: string[], prefix: string): string | undefined {
  const typed = lettersOf(name);
  return known
    .filter((candidate) => {
      const letters = lettersOf(candidate);
      const slips = distance(typed, letters);
      const isSwap = slips === 2 && slipsAllowed(letters) > 0 && sorted(typed) === sorted(letters);
      return slips <= slipsAllowed(letters) || isSwap || typed === prefix + letters;
    })
    .sort((a, b) => distance(typed, lettersOf(a)) - distance(typed, lettersOf(b)))[0];
}
