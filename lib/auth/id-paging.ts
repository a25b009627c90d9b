import { z } from "zod";
import type { pageQuery } from "@/lib/common/schemas";
import { decodeCursor } from "@/lib/db/paging";

export type PageQuery = z.output<typeof pageQuery>;

/** Arguments for `findMany` on a table whose ids are UUIDv7: newest first, with one row to spare. */
export function newestFirst<Where extends object>({ limit, cursor }: PageQuery, where: Where) {
  return {
    where: { ...where, id: { lt: cursor === undefined ? undefined : decodeCursor(cursor, z.uuid()) } },
    orderBy: { id: "desc" as const },
    take: limit + 1,
  };
}
