import { useState } from "react";

interface Steadiness<Row> {
  /** Names the list that the rows belong to; the rows of another are shown at once. */
  listId: string;
  keyOf: (row: Row) => string;
  hold: boolean;
}

/** While `hold` is set, rows are updated where they stand and new ones wait. */
export function useSteadyRows<Row>(latest: Row[] | undefined, { listId, keyOf, hold }: Steadiness<Row>) {
  const fresh = { listId, from: latest, rows: latest ?? [], waiting: 0, isHeld: false };
  const [shown, setShown] = useState(fresh);

  let next = shown;
  if (!hold || shown.listId !== listId || shown.rows.length === 0) {
    if (shown.from !== latest || shown.listId !== listId || shown.isHeld) next = fresh;
  } else if (shown.from !== latest) {
    const updates = new Map(latest?.map((row) => [keyOf(row), row]));
    const rows = shown.rows.map((row) => updates.get(keyOf(row)) ?? row);
    const waiting = updates.size - rows.filter((row) => updates.has(keyOf(row))).length;
    next = { listId, from: latest, rows, waiting, isHeld: true };
  }
  if (next !== shown) setShown(next);

  return { rows: next.rows, waiting: next.waiting, showWaiting: () => setShown(fresh) };
}
