import type { Page } from "@/lib/common/schemas";

const LARGEST_PAGE = 200;
const MAX_READS = 100;

interface Paging<Row> {
  /** The top of the list has a blank cursor. */
  read: (cursor: string, limit: number) => Promise<Page<Row>>;
  keyOf: (row: Row) => string;
  size: number;
}

/**
 * Finds the page that ends just above the rows with the `shown` keys. Cursors lead only downwards, and rows
 * may have arrived since the reader came down, so it counts from the top. Where fewer than a page of rows
 * are above, the page `overlaps` the shown one.
 */
export async function findNewerPage<Row>(shown: ReadonlySet<string>, paging: Paging<Row>) {
  const { keyOf, size } = paging;
  const isShown = (row: Row) => shown.has(keyOf(row));
  let reads = 0;
  function read(cursor: string, limit: number) {
    if (++reads > MAX_READS) throw new Error("Too many rows are above this page to step back through them.");
    return paging.read(cursor, limit);
  }

  const above: { key: string; cursor: string; offset: number }[] = [];
  for (let cursor: string | null = ""; cursor !== null; ) {
    // Only the top moves, so one row is read there and the rest are counted from its cursor.
    const { data, nextCursor }: Page<Row> = await read(cursor, cursor ? LARGEST_PAGE : 1);
    const end = data.findIndex(isShown);
    for (const [offset, row] of (end < 0 ? data : data.slice(0, end)).entries())
      above.push({ key: keyOf(row), cursor, offset });
    cursor = end < 0 ? nextCursor : null;
  }

  const first = above.at(-size);
  let cursor = first?.cursor ?? "";
  if (first?.offset) cursor = (await read(cursor, first.offset)).nextCursor ?? cursor;
  // A search may cut a page short of the row that it has to end with.
  for (;;) {
    const { data, nextCursor } = await read(cursor, size);
    const overlaps = data.some(isShown);
    if (overlaps || !nextCursor || data.some((row) => keyOf(row) === above.at(-1)?.key))
      return { cursor, overlaps };
    cursor = nextCursor;
  }
}
