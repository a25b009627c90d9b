import { useQueries } from "@tanstack/react-query";
import { useState } from "react";
import type { Page } from "@/lib/common/schemas";
import { viewOptions } from "./use-view";

const REREAD_MS = 2_000;
/** Many rows are read less often, so that a list makes five such requests a second at most. */
const MS_PER_ROW = 200;

interface Steadiness<Row> {
  /** Names the list that the rows belong to; the rows of another are shown at once. */
  listId: string;
  nextCursor?: string | null;
  keyOf: (row: Row) => string;
  rowPath?: (row: Row) => string;
  hold: boolean;
}

const asPage = <Row>(reply: object) =>
  ("nextCursor" in reply ? reply : { data: [reply], nextCursor: null }) as Page<Row>;

/**
 * While `hold` is set, rows are updated where they stand and new ones wait. A row that has left `latest`,
 * pushed out or no longer matching, is read from its `rowPath`.
 */
export function useSteadyRows<Row>(latest: Row[] | undefined, options: Steadiness<Row>) {
  const { listId, nextCursor, keyOf, rowPath, hold } = options;
  const fresh = { listId, from: latest, rows: latest ?? [], nextCursor, isHeld: false };
  const [shown, setShown] = useState(fresh);
  const updates = new Map(latest?.map((row) => [keyOf(row), row]));

  let next = shown;
  if (!hold || shown.listId !== listId || shown.rows.length === 0) {
    const isSame = shown.from === latest && shown.listId === listId && shown.nextCursor === nextCursor;
    if (!isSame || shown.isHeld) next = fresh;
  } else if (shown.from !== latest) {
    next = {
      ...shown,
      from: latest,
      rows: shown.rows.map((row) => updates.get(keyOf(row)) ?? row),
      isHeld: true,
    };
  }
  if (next !== shown) setShown(next);

  const left = next.rows.filter((row) => !updates.has(keyOf(row)));
  const paths = rowPath ? [...new Set(left.map(rowPath))] : [];
  const everyMs = Math.max(REREAD_MS, paths.length * MS_PER_ROW);
  const reads = useQueries({ queries: paths.map((path) => viewOptions<object>(path, everyMs)) });
  const goneKeys = new Set<string>();
  for (const row of rowPath ? left : []) {
    const { data, error } = reads[paths.indexOf(rowPath?.(row) ?? "")] ?? {};
    const page = data && asPage<Row>(data);
    const now = page?.data.find((other) => keyOf(other) === keyOf(row));
    if (now) updates.set(keyOf(row), now);
    if (error?.status === 404 || (!now && page?.nextCursor === null)) goneKeys.add(keyOf(row));
  }

  // Rows below the last one shown are not new: they have moved up from the next page.
  const shownKeys = new Set(next.rows.map(keyOf));
  const isShown = (latest ?? []).map((row) => shownKeys.has(keyOf(row)));
  const last = isShown.lastIndexOf(true);

  return {
    rows: next.rows.map((row) => updates.get(keyOf(row)) ?? row),
    nextCursor: next.nextCursor,
    goneKeys,
    /** How many new rows wait; "all" if the latest page has none of those shown. */
    waiting:
      last < 0 && isShown.length > 0 ? ("all" as const) : isShown.slice(0, last).filter((is) => !is).length,
    showWaiting: () => setShown(fresh),
  };
}
