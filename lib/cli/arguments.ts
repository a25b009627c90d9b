import { InvalidArgumentError } from "commander";
import { timeInput } from "@/lib/common/schemas";

/** Readers for the command line's values. Those that take `earlier` collect an option that is repeated. */

export type Pair = [key: string, value: string];

export function httpUrl(given: string): string {
  const url = given.trim();
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return url;
  throw new InvalidArgumentError("It must be a URL that starts with http:// or https://.");
}

/** The API takes a blank filter for none, so an unset shell variable would let every job through. */
export function text(given: string): string {
  if (!given.trim()) throw new InvalidArgumentError("It must not be blank.");
  return given.trim();
}

export const texts = (given: string, earlier: string[] = []) => [...earlier, text(given)];

/** In any letter case, with commas or spaces between. Sorted, so that equal lists look alike. */
export function wordList(given: string, earlier: string[] = []): string[] {
  const words = text(given.replaceAll(",", " ")).toLowerCase().split(/\s+/);
  return [...new Set([...earlier, ...words])].sort();
}

export function slug(given: string): string {
  if (/^[\w-]+$/.test(given.trim())) return given.trim();
  throw new InvalidArgumentError("It must be a source's slug, as at the end of its webhook URL.");
}

export const slugs = (given: string, earlier?: string[]) => wordList(given, earlier).map(slug);

export function keyAndValue(given: string, earlier: Pair[] = []): Pair[] {
  const [, key, value] = /^\s*([^=]*[^=\s])\s*=\s*(.*\S)\s*$/s.exec(given) ?? [];
  if (!key || !value) throw new InvalidArgumentError("It must be a key and a value, such as customer=acme.");
  return [...earlier, [key, value]];
}

export function metadataFilter(given: string, earlier: Pair[] = []): Pair[] {
  const pairs = keyAndValue(given, earlier);
  const values = new Map(pairs);
  if (pairs.some(([key, value]) => values.get(key) !== value))
    throw new InvalidArgumentError("A job must match every --metadata, so a key can have only one value.");
  return [...values].sort();
}

export function limit(given: string): number {
  const count = given.trim().toLowerCase();
  if (count === "all") return Number.POSITIVE_INFINITY;
  if (/^0*[1-9]\d*$/.test(count)) return Number(count);
  throw new InvalidArgumentError('It must be a whole number from 1 up, or "all".');
}

const UNITS = [
  [/^(s|secs?|seconds?)$/i, 1000],
  // A capital M could as well be a month.
  [/^m$/, 60_000],
  [/^(mins?|minutes?)$/i, 60_000],
  [/^(h|hrs?|hours?)$/i, 3_600_000],
  [/^(d|days?)$/i, 86_400_000],
  [/^(w|weeks?)$/i, 7 * 86_400_000],
] as const;

/** Of a span such as `2h`, `1h30m` or `3 days ago`. NaN for anything else. */
function spanMs(given: string): number {
  const span = given.trim().replace(/\s+ago$/i, "");
  const parts = [...span.matchAll(/(\d+(?:\.\d+)?)\s*([a-z]+)\s*/giy)];
  if (parts.length === 0 || parts.map(([part]) => part).join("") !== span) return Number.NaN;
  const unitMs = (unit: string) => UNITS.find(([names]) => names.test(unit))?.[1] ?? Number.NaN;
  return parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * unitMs(unit), 0);
}

/** An ISO date or time, or a span before now. */
export function moment(given: string): Date {
  const ago = spanMs(given);
  const time = Number.isNaN(ago) ? timeInput.safeParse(given).data : new Date(Math.max(Date.now() - ago, 0));
  if (time) return time;
  throw new InvalidArgumentError(
    "It must be a span such as 30m, 2h or 3d, or an ISO date or time such as 2027-01-02 or 2027-01-02T08:00Z.",
  );
}
