import { z } from "zod";
import { apiDocument } from "@/lib/api/openapi/document";
import type { ApiDocument } from "@/lib/api/openapi/types";
import { operation } from "@/lib/api/operation";
import { ROUTES } from "../routes";

let document: Promise<ApiDocument> | undefined;

export const GET = operation(
  {
    summary: "Read this API's OpenAPI 3.1 document",
    scope: "read",
    reply: z.looseObject({ openapi: z.string() }) as z.ZodType as z.ZodType<ApiDocument>,
  },
  async () => {
    document ??= apiDocument(ROUTES);
    return document;
  },
);
