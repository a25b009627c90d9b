import { parseAsString, useQueryState } from "nuqs";
import { type ComponentProps, type HTMLAttributes, useRef, useState } from "react";
import type { ApiPath, RowOf } from "./api-types";
import { useKeys } from "./use-keys";
import { type Paged, usePaged } from "./use-paged";
import { useSteadyRows } from "./use-steady-rows";

const CONTROLS = "a, button, input, select, label, dialog, [popover]";

interface ListOptions<Row, RowPath = string> {
  keyOf: (row: Row) => string;
  /** Where a held row is read once it has left the page: a route that gives the row, or a page that has it. */
  rowPath?: (row: Row) => RowPath;
  /** The URL parameter that holds the selected row's key. */
  param?: string;
  /** Another reason to keep the rows still, such as ticked checkboxes. */
  hold?: boolean;
}

export type List<Row> = ReturnType<typeof useListOf<Row>>;

/** A live, paged list with its selected row in the URL and arrow keys. One to a page; show it with `ListView`. */
export function useList<Path extends string, RowPath extends string>(
  path: ApiPath<"GET", Path>,
  options: ListOptions<RowOf<Path>, ApiPath<"GET", RowPath>>,
) {
  return useListOf(usePaged<Path>(path, { keyOf: options.keyOf }), options);
}

function useListOf<Row>(
  paged: Paged<Row>,
  { keyOf, rowPath, param = "selected", hold = false }: ListOptions<Row>,
) {
  const [selectedKey, setSelectedKey] = useQueryState(param, parseAsString);
  const [isPointedAt, setPointedAt] = useState(false);
  // Of which page, since a row that is removed with its page never reports losing the focus.
  const [focusedPage, setFocusedPage] = useState<string | null>(null);
  const ref = useRef<HTMLDivElement>(null);
  const { nextCursor, ...steady } = useSteadyRows(paged.query.data?.data, {
    listId: paged.pagePath,
    nextCursor: paged.query.data?.nextCursor,
    keyOf,
    rowPath,
    hold: hold || isPointedAt || focusedPage === paged.pagePath || selectedKey !== null,
  });

  const rowElements = () => [...(ref.current?.querySelectorAll<HTMLElement>("[data-row]") ?? [])];

  function step(by: number) {
    const elements = rowElements();
    const at = elements.findIndex((element) =>
      selectedKey === null ? element.contains(document.activeElement) : element.dataset.row === selectedKey,
    );
    const target = elements[at < 0 ? 0 : at + by];
    target?.focus();
    if (target && selectedKey !== null) setSelectedKey(target.dataset.row ?? null);
  }
  useKeys({ ArrowDown: () => step(1), ArrowUp: () => step(-1) });

  return {
    ...paged,
    ...steady,
    // Older follows the rows on screen, which may be held.
    older: nextCursor ? () => paged.goTo(nextCursor) : null,
    newest: paged.newer && (() => paged.goTo("")),
    selectedKey,
    step,
    /** For the side panel's `onClose`. */
    close() {
      rowElements()
        .find((element) => element.dataset.row === selectedKey)
        ?.focus();
      setSelectedKey(null, { history: "push" });
    },
    containerProps: {
      ref,
      onPointerMove: (event) => setPointedAt(event.pointerType !== "touch"),
      onPointerLeave: () => setPointedAt(false),
      onFocus: (event) => setFocusedPage(event.target.matches(":focus-visible") ? paged.pagePath : null),
      onBlur: () => setFocusedPage(null),
    } satisfies ComponentProps<"div">,
    /** Spread on each row's element. */
    rowProps(row: Row): HTMLAttributes<HTMLElement> & { "data-row": string } {
      const key = keyOf(row);
      const select = () => setSelectedKey(key, { history: selectedKey === null ? "push" : "replace" });
      return {
        "data-row": key,
        "aria-current": key === selectedKey,
        ...(steady.goneKeys.has(key) && { className: "line-through", title: "This has been removed" }),
        tabIndex: 0,
        onClick: (event) => (event.target as Element).closest(CONTROLS) ?? select(),
        onKeyDown: (event) => event.key === "Enter" && event.target === event.currentTarget && select(),
      };
    },
  };
}
