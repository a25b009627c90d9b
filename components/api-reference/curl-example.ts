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

export function curlExample(origin: string, method: string, path: string, operation: ApiOperation): string {
  const { schema, example } = operation.requestBody?.content["application/json"] ?? {};
  const query = operation.parameters
    .filter((parameter) => parameter.in === "query" && parameter.required)
    .map(({ name, schema }) => `${name}=${sample(schema, name)}`)
    .join("&");
  const url = origin + path.replace(/\{(\w+)\}/g, (_, name: string) => name.toUpperCase());
  return [
    `curl ${method === "GET" ? "" : `-X ${method} `}${query ? `"${url}?${query}"` : url}`,
    '-H "Authorization: Bearer $TOKEN"',
    ...(schema ? [`--json '${JSON.stringify(example ?? sample(schema, ""))}'`] : []),
  ].join(" \\\n  ");
}
