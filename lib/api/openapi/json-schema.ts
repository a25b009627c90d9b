import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { ERROR_STATUS } from "@/lib/common/errors";
import type { Content, JsonSchema } from "./types";

export const TEXT = { type: "string" } as const;

/** A lenient input takes any text and then narrows it. Callers want to know what it narrows to. */
function describeNarrowing(schema: z.core.$ZodType, json: JsonSchema): void {
  if (!(schema instanceof z.ZodPipe)) return;
  let { out } = schema;
  while (out instanceof z.ZodPipe) out = out.out;
  if (out instanceof z.ZodEnum) json.enum = out.options;
  if (out instanceof z.ZodBoolean) json.type = "boolean";
  // An id that is read from a path is a number in replies, and callers pass one on as the other.
  if (json.pattern && typeof schema.safeParse("1").data === "number") {
    delete json.pattern;
    json.type = "integer";
  }
  if (out instanceof z.ZodArray) {
    delete json.anyOf;
    Object.assign(json, { type: "array", items: toJsonSchema(out.element, "input") });
  }
}

/** Zod states what every reader assumes. */
function dropNoise(json: JsonSchema): void {
  // The format says the same as its pattern, in one word for some hundred characters.
  if (json.format) delete json.pattern;
  if (json.minimum === Number.MIN_SAFE_INTEGER) delete json.minimum;
  if (json.maximum === Number.MAX_SAFE_INTEGER) delete json.maximum;
  if (isDeepStrictEqual(json.propertyNames, TEXT)) delete json.propertyNames;
}

/** Self-contained: only the finished document has references. */
export function toJsonSchema(schema: z.core.$ZodType, io: "input" | "output"): JsonSchema {
  const { $schema: _dialect, ...json } = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      if (io === "input") describeNarrowing(zodSchema, jsonSchema);
      dropNoise(jsonSchema);
    },
  });
  return json;
}

/** The fields of a route's `params`, `query` or `body`, or of several of them, as one self-contained object. */
export function inputSchema(...parts: (z.ZodType | undefined)[]) {
  const objects = parts.filter((part) => part !== undefined).map((part) => toJsonSchema(part, "input"));
  return {
    type: "object" as const,
    properties: Object.assign({}, ...objects.map(({ properties }) => properties)) as Record<
      string,
      JsonSchema
    >,
    required: objects.flatMap(({ required = [] }) => required),
  };
}

export const jsonContent = (schema: JsonSchema, example?: object): Content => ({
  "application/json": { schema, example },
});

export const refTo = (name: string) => ({ $ref: `#/components/schemas/${name}` });

export const ERROR_REF = refTo("Error");

export const errorSchema = z.object({
  error: z.object({ code: z.enum(Object.keys(ERROR_STATUS)), message: z.string() }),
});
