import { parseAsString, useQueryState } from "nuqs";
import {
  type ComponentProps,
  type KeyboardEvent,
  type MouseEvent,
  type RefObject,
  type SyntheticEvent,
  useCallback,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import type { ApiPath, RowOf } from "./api-types";
import { focusSidePanel } from "./side-panel";
import { useKeys } from "./use-keys";
import { type Paged, usePaged } from "./use-paged";
import { useSteadyRows } from "./use-steady-rows";

const CONTROLS = "a, button, input, select, label, dialog, [popover]";
/** A pointer that rests on a row for less is only passing over it. */
const RESTING_MS = 40;

interface ListOptions<Row, RowPath = string> {
  keyOf: (row: Row) => string;
  /** Where a held row is read once it has left the page: a route that gives the row, or a page that has it. */
  rowPath?: (row: Row) => RowPath;
  /** The URL parameter that holds the selected row's key. */
  param?: string;
  /** Another reason to keep the rows still, such as ticked checkboxes. */
  hold?: boolean;
  /** Called for a row that may be opened next: under the pointer, pressed, focused, or beside the open one. */
  prefetch?: (row: Row) => void;
}

export type List<Row> = ReturnType<typeof useListOf<Row>>;
export type RowProps = ReturnType<List<unknown>["rowProps"]>;

/** A live, paged list with its selected row in the URL and arrow keys. One to a page; show it with `ListView`. */
export function useList<Path extends string, RowPath extends string>(
  path: ApiPath<"GET", Path>,
  options: ListOptions<RowOf<Path>, ApiPath<"GET", RowPath>>,
) {
  return useListOf(usePaged<Path>(path, { keyOf: options.keyOf }), options);
}

const keyAt = ({ target }: SyntheticEvent) =>
  (target as Element).closest<HTMLElement>("[data-row]")?.dataset.row;

/** An event handler that never changes, so that a memoized row can take it, and yet sees the latest render. */
export function useRowHandler<Args extends unknown[]>(handler: (...args: Args) => void) {
  const latest = useRef(handler);
  useLayoutEffect(() => {
    latest.current = handler;
  });
  return useCallback((...args: Args) => latest.current(...args), []);
}

/** Whether the top of the element is above the screen. */
function useScrolledInto(ref: RefObject<HTMLElement | null>): boolean {
  const [isScrolled, setScrolled] = useState(false);
  useEffect(() => {
    const check = () => setScrolled((ref.current?.getBoundingClientRect().top ?? 0) < -1);
    addEventListener("scroll", check, { passive: true });
    return () => removeEventListener("scroll", check);
  }, [ref]);
  return isScrolled;
}

function useListOf<Row>(
  paged: Paged<Row>,
  { keyOf, rowPath, param = "selected", hold = false, prefetch }: ListOptions<Row>,
) {
  const [selectedKey, setSelectedKey] = useQueryState(param, parseAsString);
  const [isPointedAt, setPointedAt] = useState(false);
  // Of which page, since a row that is removed with its page never reports losing the focus.
  const [focusedPage, setFocusedPage] = useState<string | null>(null);
  const ref = useRef<HTMLDivElement>(null);
  // A finger does not point, so on a phone this is the only sign that the rows are being read.
  const isScrolled = useScrolledInto(ref);
  const { nextCursor, ...steady } = useSteadyRows(paged.query.data?.data, {
    listId: paged.pagePath,
    nextCursor: paged.query.data?.nextCursor,
    keyOf,
    rowPath,
    hold: hold || isPointedAt || isScrolled || focusedPage === paged.pagePath || selectedKey !== null,
  });

  const placeOf = (key?: string | null) => steady.rows.findIndex((row) => keyOf(row) === key);
  const rowElements = () => [...(ref.current?.querySelectorAll<HTMLElement>("[data-row]") ?? [])];

  function step(by: number) {
    const elements = rowElements();
    const at = elements.findIndex((element) =>
      selectedKey === null ? element.contains(document.activeElement) : element.dataset.row === selectedKey,
    );
    const target = elements[at < 0 ? 0 : at + by];
    if (selectedKey === null) return target?.focus();
    target?.scrollIntoView({ block: "nearest" });
    if (target) setSelectedKey(target.dataset.row ?? null);
  }
  useKeys({ ArrowDown: () => step(1), ArrowUp: () => step(-1) });

  // Only once the panel has gone, since on a phone nothing behind it can take the focus.
  const lastKey = useRef(selectedKey);
  const returnFocus = useEffectEvent(() => rowElements()[placeOf(lastKey.current)]?.focus());
  useLayoutEffect(() => {
    if (selectedKey === null) returnFocus();
    lastKey.current = selectedKey;
  }, [selectedKey]);

  const resting = useRef<ReturnType<typeof setTimeout>>(undefined);
  function prefetchAt(event: SyntheticEvent) {
    const row = steady.rows[placeOf(keyAt(event))];
    if (row) prefetch?.(row);
  }
  function prefetchSoon(event: SyntheticEvent) {
    clearTimeout(resting.current);
    resting.current = setTimeout(prefetchAt, RESTING_MS, event);
  }
  const prefetchBeside = useEffectEvent((key: string) => {
    const at = placeOf(key);
    for (const row of at < 0 ? [] : [steady.rows[at + 1], steady.rows[at - 1]]) if (row) prefetch?.(row);
  });
  useEffect(() => {
    if (selectedKey === null) return;
    const timer = setTimeout(prefetchBeside, RESTING_MS, selectedKey);
    return () => clearTimeout(timer);
  }, [selectedKey]);

  function open(event: SyntheticEvent) {
    event.preventDefault();
    setSelectedKey(keyAt(event) ?? null, { history: selectedKey === null ? "push" : "replace" });
    focusSidePanel();
  }
  const onClick = useRowHandler((event: MouseEvent) => {
    const control = (event.target as Element).closest(CONTROLS);
    const isPlain = !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
    if (!control || (isPlain && control.matches("[data-opens]"))) open(event);
  });
  const onKeyDown = useRowHandler((event: KeyboardEvent) => {
    if (event.key === "Enter" && event.target === event.currentTarget) open(event);
  });

  return {
    ...paged,
    ...steady,
    // Older follows the rows on screen, which may be held.
    older: nextCursor ? () => paged.goTo(nextCursor) : null,
    newest: paged.newer && (() => paged.goTo("")),
    selectedKey,
    selectedRow: steady.rows[placeOf(selectedKey)],
    step,
    /** For the side panel's `onClose`. */
    close: () => void setSelectedKey(null, { history: "push" }),
    containerProps: {
      ref,
      onPointerMove: (event) => setPointedAt(event.pointerType !== "touch"),
      onPointerOver: prefetchSoon,
      onPointerDown: prefetchAt,
      onPointerLeave: () => setPointedAt(false),
      onFocus(event) {
        setFocusedPage(event.target.matches(":focus-visible, dialog *") ? paged.pagePath : null);
        prefetchSoon(event);
      },
      onBlur: () => setFocusedPage(null),
    } satisfies ComponentProps<"div">,
    /**
     * Spread on each row's element. They change only with the row, so it can be memoized. A plain click on a
     * link marked `data-opens` opens the row too.
     */
    rowProps(row: Row) {
      const key = keyOf(row);
      return {
        "data-row": key,
        "aria-current": key === selectedKey,
        ...(steady.goneKeys.has(key) && { className: "line-through", title: "This has been removed" }),
        tabIndex: 0,
        onClick,
        onKeyDown,
      };
    },
  };
}
