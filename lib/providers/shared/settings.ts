import { type ZodType, z } from "zod";

export const noSettings = z.strictObject({});

/** A text setting as a form sends it: trimmed, and unset when blank. */
export function optionalText(schema: ZodType<string, string>) {
  return z
    .string()
    .trim()
    .nullish()
    .transform((text) => text || undefined)
    .pipe(schema.optional())
    .optional();
}
