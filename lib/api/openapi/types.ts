import type { z } from "zod";

/** The parts of OpenAPI 3.1 that Landfall writes and its reference page reads. */

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export type Content = Record<string, { schema?: JsonSchema; example?: object }>;

export interface Parameter {
  name: string;
  in: "path" | "query" | "header";
  required: boolean;
  description?: string;
  schema: JsonSchema;
}

export interface ApiOperation {
  operationId: string;
  tags: string[];
  summary: string;
  description?: string;
  /** Empty where no token is needed. */
  security: Record<string, string[]>[];
  parameters: Parameter[];
  requestBody?: { required: boolean; content: Content };
  responses: Record<string, { description: string; content?: Content }>;
}

/** Operations by path, then by lower-case method. */
export type Paths = Record<string, Record<string, ApiOperation>>;

export interface ApiDocument {
  openapi: string;
  info: { title: string; version: string; description: string };
  servers: { url: string }[];
  paths: Paths;
  webhooks: Paths;
  components: { securitySchemes: Record<string, object>; schemas: Record<string, JsonSchema> };
}
