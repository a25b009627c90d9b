import type { z } from "zod";
import type { OperationSpec } from "../operation";
import { ERROR_REF, inputSchema, jsonContent, TEXT, toJsonSchema } from "./json-schema";
import type { ApiOperation, Parameter } from "./types";

function parameters(place: Parameter["in"], fields: z.ZodType | undefined): Parameter[] {
  const { properties, required } = inputSchema(fields);
  return Object.entries(properties).map(([name, { description, ...schema }]) => ({
    name,
    in: place,
    required: required.includes(name),
    description,
    schema,
  }));
}

function successes({ reply, status = 200, otherStatuses = [] }: OperationSpec): ApiOperation["responses"] {
  if ("mediaTypes" in reply) {
    const content = Object.fromEntries(
      reply.mediaTypes.map((type) => [type, type.startsWith("text/") ? { schema: TEXT } : {}]),
    );
    return { "2XX": { description: "Success", content } };
  }
  const schema = toJsonSchema(reply, "output");
  const success = { description: "Success", content: jsonContent(schema) };
  const either = {
    description: "The same shape, or an error",
    content: jsonContent({ anyOf: [schema, ERROR_REF] }),
  };
  return Object.fromEntries([status, ...otherStatuses].map((each) => [each, each < 300 ? success : either]));
}

/** `GET /api/v1/jobs/{source}` is getJobsBySource. Generated clients name their methods so: keep the rule. */
function operationId(method: string, segments: string[]): string {
  const words = segments.flatMap((segment) => segment.replace("{", "by-").match(/[a-z0-9]+/gi) ?? []);
  return method + words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
}

export function describeOperation(method: string, path: string, spec: OperationSpec): ApiOperation {
  const segments = path.split("/").slice("/api/v1".split("/").length);
  return {
    operationId: operationId(method, segments),
    tags: segments.slice(0, 1),
    summary: spec.summary,
    security: [{ token: [spec.scope] }],
    parameters: [...parameters("path", spec.params), ...parameters("query", spec.query)],
    requestBody: spec.body && {
      required: !spec.body.safeParse({}).success,
      content: jsonContent(toJsonSchema(spec.body, "input"), spec.example),
    },
    responses: { ...successes(spec), default: { description: "An error", content: jsonContent(ERROR_REF) } },
  };
}
