import type { JsonSchema } from "@/lib/api/openapi/types";

interface NamedSchema {
  name: string;
  required: boolean;
  description?: string;
  schema: JsonSchema;
}

const alternatives = (schema: JsonSchema) => schema.anyOf ?? schema.oneOf;

const choicesOf = (schema: JsonSchema): JsonSchema[] => alternatives(schema)?.flatMap(choicesOf) ?? [schema];

function typeText(schema: JsonSchema): string {
  if (alternatives(schema)) return [...new Set(choicesOf(schema).map(typeText))].join(" | ");
  const values = "const" in schema ? [schema.const] : schema.enum;
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.title) return schema.title;
  if (schema.items) return `list of ${typeText(schema.items as JsonSchema)}`;
  return schema.format ?? [schema.type ?? "any"].flat().join(" | ");
}

/** The first alternative's fields. Where all have the same ones, each shows the types that it has in any. */
function mergeFields([first = [], ...others]: NamedSchema[][]): NamedSchema[] {
  const namesOf = (fields: NamedSchema[]) => fields.map(({ name }) => name).join();
  if (others.length === 0 || others.some((fields) => namesOf(fields) !== namesOf(first))) return first;
  return first.map((field, index) => ({
    ...field,
    schema: { anyOf: [field.schema, ...others.map((fields) => (fields[index] ?? field).schema)] },
  }));
}

/** The fields of an object, also where it is an item of a list or one of several alternatives. */
export function fieldsOf(schema: JsonSchema): NamedSchema[] {
  if (schema.items) return fieldsOf(schema.items as JsonSchema);
  const options = alternatives(schema);
  if (options) return mergeFields(options.map(fieldsOf).filter((fields) => fields.length > 0));
  return Object.entries((schema.properties ?? {}) as Record<string, JsonSchema>).map(([name, field]) => ({
    name,
    required: schema.required?.includes(name) ?? false,
    description: field.description,
    schema: field,
  }));
}

export function FieldList({ fields }: { fields: NamedSchema[] }) {
  if (fields.length === 0) return null;
  return (
    <ul className="wrap-anywhere mt-1 flex flex-col gap-1 border-l pl-3">
      {fields.map(({ name, required, description, schema }) => (
        <li key={name}>
          <span className="font-mono text-xs">
            <span className="font-semibold">{name}</span>
            <span className="text-muted">
              {required ? ": " : "?: "}
              {typeText(schema)}
              {"default" in schema && ` = ${JSON.stringify(schema.default)}`}
            </span>
          </span>
          {description && <p className="text-muted">{description}</p>}
          <FieldList fields={fieldsOf(schema)} />
        </li>
      ))}
    </ul>
  );
}

export function SchemaTree({ schema }: { schema: JsonSchema }) {
  return (
    <>
      <p className="font-mono text-muted text-xs">{typeText(schema)}</p>
      <FieldList fields={fieldsOf(schema)} />
    </>
  );
}
