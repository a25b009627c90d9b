import { z } from "zod";
import { fullIsoTime } from "./time-text";

/** Pieces that the API's schemas share. Safe to import in the browser. */

export const isoTime = z.iso.datetime();

/** One of `words`, in any letter case. */
export function word<const Words extends readonly [string, ...string[]]>(words: Words) {
  return z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(words, `must be one of: ${words.join(", ")}`));
}

const oneOrMore = z.union([z.string(), z.array(z.string())], "must be text or a list of texts");

/** A query parameter that may be repeated. Its values are taken whole, commas and all. */
export function repeatable<Item extends z.ZodType<unknown, string>>(item: Item, most: number) {
  return oneOrMore
    .transform((texts) => [texts].flat())
    .pipe(z.array(item).min(1).max(most, `may be given ${most} times at most`));
}

/** A query parameter that lists several: repeated, or with commas between. */
export function commaList<Item extends z.ZodType<unknown, string>>(item: Item) {
  return oneOrMore
    .transform((texts) =>
      String(texts)
        .split(",")
        .flatMap((part) => part.trim() || []),
    )
    .pipe(z.array(item)) as z.ZodType<z.output<Item>[], string | string[]>;
}

export const flag = z.stringbool("must be true or false");

export const emailAddress = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .pipe(z.email("must be an email address, such as admin@example.test"));

const TIME_RULE = "must be an ISO date or time, such as 2027-01-02 or 2027-01-02T08:00:00Z";

/** An ISO date or time, read as UTC unless it has an offset. Spellings like 01/02/2027 are ambiguous. */
export const timeInput = z
  .string()
  .transform(fullIsoTime)
  .pipe(z.iso.datetime({ offset: true, error: TIME_RULE }))
  .transform((text) => new Date(text))
  .describe("An ISO date or time; UTC unless it has an offset.");

const LIMIT_RULE = "must be a whole number from 1 to 200";

export const pageQuery = z.object({
  limit: z.coerce.number(LIMIT_RULE).int(LIMIT_RULE).min(1, LIMIT_RULE).max(200, LIMIT_RULE).default(50),
  cursor: z.string().optional(),
});

export type PageQuery = z.output<typeof pageQuery>;

export interface Page<Item> {
  data: Item[];
  nextCursor: string | null;
}

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ data: z.array(item), nextCursor: z.string().nullable() });
}
