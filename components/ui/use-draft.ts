import { createContext, use, useState } from "react";

const isSame = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);

function without<Values>(edits: Partial<Values>, known: Partial<Values>): Partial<Values> {
  const rest = Object.entries(edits).filter(([name, value]) => !isSame(value, known[name as keyof Values]));
  return Object.fromEntries(rest) as Partial<Values>;
}

/** Keeps the edits of the forms below it while they are off the page. A form is known by its fields' names. */
export const KeptDrafts = createContext<Map<string, object> | null>(null);

/**
 * A form's edits, laid over what is saved. A field that was not edited follows `saved` and is left out of
 * `changes`, so that saving cannot undo what someone else has changed meanwhile.
 */
export function useDraft<Values extends object>(saved: Values) {
  const kept = use(KeptDrafts);
  const form = Object.keys(saved).join();
  const [edits, setOwnEdits] = useState(() => without<Values>(kept?.get(form) ?? {}, saved));
  function setEdits(update: (earlier: Partial<Values>) => Partial<Values>) {
    kept?.set(form, update(kept.get(form) ?? {}));
    setOwnEdits(update);
  }
  const changes = without(edits, saved);
  return {
    values: { ...saved, ...edits } as Values,
    changes,
    isChanged: Object.keys(changes).length > 0,
    set: <Name extends keyof Values>(name: Name, value: Values[Name]) =>
      setEdits((earlier) => without<Values>({ ...earlier, [name]: value }, saved)),
    /** For when `changes` have been saved. What has been typed since they were sent stays. */
    clear: () => setEdits((latest) => without(latest, edits)),
  };
}
