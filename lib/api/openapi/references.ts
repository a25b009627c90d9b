import { pageOf } from "@/lib/common/schemas";
import { refTo, toJsonSchema } from "./json-schema";
import { DESCRIPTIONS, REPLY_NAMES, REQUEST_NAMES } from "./names";
import type { JsonSchema } from "./types";

/**
 * A named schema is recognized by its JSON, and not by which zod object it is. So it is still found after
 * `.describe()`, in a second copy of its module, and where a file spells out the same enum again.
 */
function shapeOf({ description: _description, default: _default, ...shape }: JsonSchema): string {
  return JSON.stringify(Object.entries(shape).sort(([one], [other]) => one.localeCompare(other, "en")));
}

const entriesOf = (names: typeof REPLY_NAMES, io: "input" | "output") =>
  Object.entries(names).map(([name, schema]) => ({ name, json: toJsonSchema(schema, io) }));

/** Generators for languages without unions need to be told which field picks the alternative. */
function withDiscriminator(schema: JsonSchema, source: JsonSchema): JsonSchema {
  const types = source.oneOf?.map(({ properties }) => (properties?.type as JsonSchema | undefined)?.const);
  if (!types?.every(Boolean)) return schema;
  const mapping = Object.fromEntries(types.map((type, index) => [type, schema.oneOf?.[index]?.$ref]));
  return { ...schema, discriminator: { propertyName: "type", mapping } };
}

/** Replaces each named schema in `whole` by a reference. A page of `Job` is `JobList`, if there is one. */
export function withReferences<Whole>(whole: Whole) {
  const named = [...entriesOf(REPLY_NAMES, "output"), ...entriesOf(REQUEST_NAMES, "input")];
  const pages = Object.entries(REPLY_NAMES).map(([name, item]) => [`${name}List`, pageOf(item)]);
  const byShape = new Map(
    [...named, ...entriesOf(Object.fromEntries(pages), "output")].map((entry) => [
      shapeOf(entry.json),
      entry,
    ]),
  );
  // A set's iteration takes in what is added on the way.
  const used = new Set(named);

  function replaceIn<Root>(root: Root): Root {
    function replace(_key: string, value: JsonSchema | null) {
      const isSchema = value !== root && (value?.type || value?.anyOf || value?.oneOf);
      const entry = isSchema && byShape.get(shapeOf(value));
      if (!entry) return value;
      used.add(entry);
      return { ...refTo(entry.name), description: value.description, default: value.default };
    }
    return JSON.parse(JSON.stringify(root, replace));
  }

  const described = replaceIn(whole);
  const schemas: [string, JsonSchema][] = [];
  for (const { name, json } of used) {
    schemas.push([name, { ...withDiscriminator(replaceIn(json), json), description: DESCRIPTIONS[name] }]);
  }
  schemas.sort(([one], [other]) => one.localeCompare(other, "en"));
  return { described, schemas: Object.fromEntries(schemas) };
}
