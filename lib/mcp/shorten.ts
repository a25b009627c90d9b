import { cleanText } from "@/lib/common/text";
import type { Fields } from "./call-route";

interface Limits {
  text: number;
  items: number;
  leavesOut?: RegExp;
  /** The list that a cursor follows. Its rows all stay, so that the cursor skips none. */
  rows?: string;
}

/** An agent passes these back, or they name the row of a sum. */
const NEVER_CUT = new Set(["jobId", "nextCursor", "nextDeliveryCursor", "group"]);
/** Their fields are not ours, so a null or a false there means something. */
const FROM_OUTSIDE = new Set(["metadata", "headers"]);
/** Any other zero is an answer: a cost of 0 is not an unknown cost. */
const USUALLY_ZERO = new Set([
  ...["duplicates", "requestedDuplicates", "retries"],
  ...["failed", "canceled", "pending", "costEstimated", "unpriced", "unmeasured"],
]);

function isDefault(name: string, value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0 && name !== "data";
  return value === null || value === false || (value === 0 && USUALLY_ZERO.has(name));
}

export function cutText(text: string, most: number): string {
  return text.length > most ? `${cleanText(text, most)}[cut: ${text.length - most} more characters]` : text;
}

/** Drops defaults, and marks each cut where it is made. */
export function shorten(reply: Fields, limits: Limits): { short: Fields; isCut: boolean } {
  let isCut = false;

  function firstOf<Item>(items: Item[], marked: (mark: string) => Item): Item[] {
    if (items.length <= limits.items) return items;
    isCut = true;
    return [...items.slice(0, limits.items), marked(`[cut: ${items.length - limits.items} more]`)];
  }

  function ofField(name: string, value: unknown): unknown {
    if (NEVER_CUT.has(name)) return value;
    if (name === limits.rows && Array.isArray(value)) return value.map((row) => ofValue(row, false));
    return ofValue(value, FROM_OUTSIDE.has(name));
  }

  function ofValue(value: unknown, isFromOutside: boolean): unknown {
    if (typeof value === "string") {
      isCut ||= value.length > limits.text;
      return cutText(value, limits.text);
    }
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) {
      const items = value.map((item) => ofValue(item, isFromOutside));
      return firstOf(items, (mark) => mark);
    }
    const fields = Object.entries(value);
    return Object.fromEntries(
      isFromOutside
        ? firstOf(
            fields.map(([name, item]) => [name, ofValue(item, true)]),
            (mark) => [mark, null],
          )
        : fields
            .filter(([name, item]) => !isDefault(name, item) && !limits.leavesOut?.test(name))
            .map(([name, item]) => [name, ofField(name, item)]),
    );
  }

  return { short: ofValue(reply, false) as Fields, isCut };
}
