import { z } from "zod";
import { AppError } from "@/lib/common/errors";
import type { Page, PageQuery } from "@/lib/common/schemas";

export function encodeCursor(position: unknown): string {
  return Buffer.from(JSON.stringify(position)).toString("base64url");
}

export function decodeCursor<Position>(cursor: string, schema: z.ZodType<Position>): Position {
  try {
    return schema.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw new AppError("invalid_request", "cursor: must be the nextCursor of an earlier page of this list");
  }
}

/** `rows` were fetched with `limit + 1`: the extra one shows that there is another page. */
export function toPage<Row>(rows: Row[], limit: number, positionOf: (row: Row) => unknown): Page<Row> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { data: rows.slice(0, limit), nextCursor: last ? encodeCursor(positionOf(last)) : null };
}

export const serialCursor = z.int32();

/** Makes Prisma's arguments for a page of a table whose ids grow with time. */
export function newestFirstBy<Id>(idSchema: z.ZodType<Id>) {
  return <Where>({ limit, cursor }: PageQuery, where: Where) => {
    const id = cursor ? { lt: decodeCursor(cursor, idSchema) } : undefined;
    return { where: { ...where, id }, orderBy: { id: "desc" as const }, take: limit + 1 };
  };
}

export const newestFirst = newestFirstBy(serialCursor);
export const newestUuidFirst = newestFirstBy(z.uuid());
