import { useEffect, useState } from "react";
import type { Page } from "@/lib/common/schemas";
import { useApi, withQuery } from "./api";

/** The cursor of each page up to the one shown. The first is blank, unless a search has skipped ahead. */
const START = [""];

/** One page at a time of a list route. A new `path` starts again from the newest. */
export function usePaged<Row>(path: string, { live = true }: { live?: boolean | number } = {}) {
  const [trail, setTrail] = useState({ path, cursors: START });
  if (trail.path !== path) setTrail({ path, cursors: START });
  const cursors = trail.path === path ? trail.cursors : START;
  const pagePath = withQuery(path, { cursor: cursors.at(-1) });
  const query = useApi<Page<Row>>(pagePath, { live, keepPrevious: true });
  const next = query.isPlaceholderData ? null : query.data?.nextCursor;

  // A search may read a stretch of the history and find nothing in it, which is not yet the end.
  const skipTo = query.data?.data.length === 0 ? next : null;
  useEffect(() => {
    if (skipTo) setTrail((before) => ({ ...before, cursors: [...before.cursors.slice(0, -1), skipTo] }));
  }, [skipTo]);

  return {
    query,
    pagePath,
    older: next ? () => setTrail({ path, cursors: [...cursors, next] }) : null,
    newer: cursors.length > 1 ? () => setTrail({ path, cursors: cursors.slice(0, -1) }) : null,
  };
}
