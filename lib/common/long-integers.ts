import { isInteger, parse } from "lossless-json";

/** A double holds every integer of fewer digits. */
const LONG_DIGITS = /\d{16}/;

/** As `JSON.parse`, but an integer that it would round is made from its digits by `keep`. */
export function parseKeepingIntegers(text: string, keep: (digits: string) => unknown): unknown {
  if (!LONG_DIGITS.test(text)) return JSON.parse(text);
  return parse(text, null, {
    parseNumber: (digits) => (isInteger(digits) && !Number.isSafeInteger(+digits) ? keep(digits) : +digits),
    onDuplicateKey: ({ newValue }) => newValue,
  });
}

/** As `JSON.stringify`, with a bigint as a number. NUL marks its place, since no text that we store holds one. */
export function stringifyKeepingIntegers(value: unknown): string {
  const marked = JSON.stringify(value, (_, item) => (typeof item === "bigint" ? `\0${item}` : item));
  return marked.replace(/"\\u0000(-?\d+)"/g, "$1");
}
