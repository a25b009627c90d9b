import type { ApiOperation, JsonSchema } from "@/lib/api/openapi/types";
import { fieldsOf } from "./schema-tree";

/** The least that a schema asks for, with each text in capitals, to be filled in. */
function sample(schema: JsonSchema, name: string): unknown {
  const first = (schema.anyOf ?? schema.oneOf)?.[0];
  if (first) return sample(first, name);
  if (schema.enum) return schema.enum[0];
  if (schema.items) return [sample(schema.items as JsonSchema, name)];
  if (schema.type === "string") return name.toUpperCase();
  if (schema.type !== "object") return schema.minimum ?? null;
  const required = fieldsOf(schema).filter((field) => field.required);
  return Object.fromEntries(required.map((field) => [field.name, sample(field.schema, field.name)]));
}

export function curlExample(method: string, path: string, { requestBody }: ApiOperation): string {
  const schema = requestBody?.content["application/json"]?.schema;
  const url = location.origin + path.replace(/\{(\w+)\}/g, (_, name: string) => name.toUpperCase());
  return [
    `curl ${method === "GET" ? "" : `-X ${method} `}${url}`,
    '-H "Authorization: Bearer $TOKEN"',
    ...(schema ? [`--json '${JSON.stringify(sample(schema, ""))}'`] : []),
  ].join(" \\\n  ");
}
