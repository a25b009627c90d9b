import { useQuery } from "@tanstack/react-query";
import { useQueryState } from "nuqs";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Page } from "@/lib/common/schemas";
import { withQuery } from "./api";
import type { ApiPath, RowOf } from "./api-types";
import { findNewerPage } from "./newer-page";
import { readView, useViewOptions } from "./use-view";

const USUAL_SIZE = 50;

interface PagedOptions<Row> {
  /** Reads again every two seconds, or every so many milliseconds. */
  live?: boolean | number;
  keyOf?: (row: Row) => string;
}

const idOrContent = (row: unknown) => String((row as { id?: unknown }).id ?? JSON.stringify(row));

const tagOf = (text: string) =>
  [...text].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) >>> 0, 0).toString(36);

/** A list's cursor in the URL, such as `jobs-page`. It is tagged with its path, so it ends with its filter. */
function usePlace(path: string) {
  const [place, setPlace] = useQueryState(`${path.split("?")[0]?.split("/").at(-1)}-page`);
  const tag = `${tagOf(path)}.`;
  const cursor = place?.startsWith(tag) ? place.slice(tag.length) : "";

  const lastTag = useRef(tag);
  const dropStale = useEffectEvent(() => place && !cursor && setPlace(null));
  useEffect(() => {
    if (lastTag.current !== tag) dropStale();
    lastTag.current = tag;
  }, [tag]);

  return [cursor, (next: string) => setPlace(next ? tag + next : null, { history: "push" })] as const;
}

/** One page at a time of a list route. A new `path` starts again from the newest. */
export function usePaged<Path extends string>(
  path: ApiPath<"GET", Path>,
  options: PagedOptions<RowOf<Path>> = {},
) {
  return usePages(path, options);
}

export type Paged<Row> = ReturnType<typeof usePages<Row>>;

function usePages<Row>(path: string, { live = true, keyOf = idOrContent }: PagedOptions<Row>) {
  const [cursor, moveTo] = usePlace(path);
  const pagePath = withQuery(path, { cursor });

  // After Newer, the page ends where the one below it began.
  const [below, setBelow] = useState<{ pagePath: string; keys: Set<string>; cursor: string } | null>(null);
  function cutShort(page: Page<Row>): Page<Row> {
    const end = below?.pagePath === pagePath ? page.data.findIndex((row) => below.keys.has(keyOf(row))) : -1;
    return below && end > 0 ? { data: page.data.slice(0, end), nextCursor: below.cursor } : page;
  }

  const query = useQuery({
    ...useViewOptions<Page<Row>>(pagePath, live === true ? 2_000 : live),
    select: cutShort,
  });
  const next = query.data?.nextCursor;

  function goTo(to: string) {
    setBelow(null);
    moveTo(to);
  }
  async function newer() {
    const { href } = location;
    const { data } = query.data ?? (await readView<Page<Row>>(pagePath));
    const keys = new Set(data.map(keyOf));
    const [route = "", search] = path.split("?");
    const filter = new URLSearchParams(search);
    const size = Number(filter.get("limit") ?? USUAL_SIZE);
    filter.delete("limit");
    const read = (at: string, limit: number) =>
      readView<Page<Row>>(withQuery(`${route}?${filter}`, { cursor: at, limit }));
    const found = await findNewerPage(keys, { read, keyOf, size });
    // The reader may have moved on meanwhile.
    if (location.href !== href) return;
    setBelow(found.overlaps ? { pagePath: withQuery(path, { cursor: found.cursor }), keys, cursor } : null);
    moveTo(found.cursor);
  }

  return {
    query,
    keyOf,
    pagePath,
    goTo,
    older: next ? () => goTo(next) : null,
    newer: cursor ? newer : null,
  };
}
