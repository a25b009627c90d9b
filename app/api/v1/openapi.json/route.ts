import { z } from "zod";
import { apiDocument, type RouteModules } from "@/lib/api/openapi/document";
import type { ApiDocument } from "@/lib/api/openapi/types";
import { operation } from "@/lib/api/operation";

// The bundler finds the routes, so there is no list of them to keep.
const routes = import.meta.glob("/app/api/v1/**/route.ts") as RouteModules;
let document: Promise<ApiDocument> | undefined;

export const GET = operation(
  {
    summary: "Read this API's OpenAPI 3.1 document",
    scope: "read",
    reply: z.looseObject({ openapi: z.string() }) as z.ZodType as z.ZodType<ApiDocument>,
  },
  async () => {
    document ??= apiDocument(routes);
    return document;
  },
);
