import { z } from "zod";
import { isoTime, pageOf, pageQuery, timeInput, word } from "@/lib/common/schemas";
import { usdInput } from "./amount";
import { PRICE_UNITS } from "./terms";

const model = z.string("must be text").trim().min(1, "must not be blank").max(500);

const start = timeInput.refine(
  (time) => time.getTime() >= 0 && time.getUTCFullYear() < 2200,
  "must be in the years 1970 to 2199",
);

export const newPriceSchema = z.strictObject({
  model: model.describe("Exactly as jobs name it."),
  usd: usdInput.describe("A number, or a text such as $0.04."),
  per: word(PRICE_UNITS).describe("A completed job, one of its main outputs, or a second of compute."),
  source: z.string().trim().nullish().describe("A slug. Left out, the price is for every source."),
  from: start
    .nullish()
    .describe("Left out, a model's first price covers the past, and a later one starts now."),
});
export type NewPrice = z.output<typeof newPriceSchema>;

export const priceSchema = z.object({
  id: z.number(),
  model: z.string(),
  usd: z.number(),
  per: z.enum(PRICE_UNITS),
  source: z.string().nullable().describe("Null for every source."),
  from: isoTime.nullable().describe("Null if it covers the whole past."),
  until: isoTime.nullable().describe("When the next price for this model and source starts."),
  replaced: z.boolean().describe("A newer price has the same start, so this one never applies."),
  createdAt: isoTime,
});
export type Price = z.infer<typeof priceSchema>;

export const priceListSchema = pageOf(priceSchema);
export const priceQuery = pageQuery.extend({ model: model.optional() });
