import type { ApiDocument } from "@/lib/api/openapi/types";

/** Puts each named schema in the place of its references, with its name as `title`. None refers to itself. */
export function resolveReferences({ paths, webhooks, components }: ApiDocument) {
  function resolve(_key: string, value: { $ref?: string } | null) {
    if (!value?.$ref) return value;
    const { $ref, ...own } = value;
    const title = $ref.slice($ref.lastIndexOf("/") + 1);
    return { ...components.schemas[title], title, ...own };
  }
  return JSON.parse(JSON.stringify({ paths, webhooks }, resolve)) as Pick<ApiDocument, "paths" | "webhooks">;
}
