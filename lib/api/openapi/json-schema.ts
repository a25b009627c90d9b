import { z } from "zod";
import { ERROR_STATUS } from "@/lib/common/errors";
import type { Content, JsonSchema } from "./types";

/** A lenient input takes any text and then narrows it. Callers want to know what it narrows to. */
function describeNarrowing(schema: z.core.$ZodType, json: JsonSchema): void {
  if (!(schema instanceof z.ZodPipe)) return;
  const { out } = schema;
  if (out instanceof z.ZodEnum) json.enum = out.options;
  if (out instanceof z.ZodBoolean) json.type = "boolean";
  if (out instanceof z.ZodArray) {
    delete json.anyOf;
    Object.assign(json, { type: "array", items: toJsonSchema(out.element, "input") });
  }
}

export function toJsonSchema(schema: z.core.$ZodType, io: "input" | "output"): JsonSchema {
  const { $schema: _dialect, ...json } = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      if (io === "input") describeNarrowing(zodSchema, jsonSchema);
      // The format says the same as its pattern, in one word for some hundred characters.
      if (jsonSchema.format) delete jsonSchema.pattern;
    },
  });
  return json;
}

export const jsonContent = (schema: JsonSchema, example?: object): Content => ({
  "application/json": { schema, example },
});

export const ERROR_REF = { $ref: "#/components/schemas/Error" };

export const errorSchema = z.object({
  error: z.object({ code: z.enum(Object.keys(ERROR_STATUS)), message: z.string() }),
});
