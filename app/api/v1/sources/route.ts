import { z } from "zod";
import { operation } from "@/lib/api/operation";
import { parseRefusingRepeats } from "@/lib/common/repeated-names";
import { pageOf, pageQuery } from "@/lib/common/schemas";
import { decodeCursor, toPage } from "@/lib/db/paging";
import { allSources } from "@/lib/sources/cache";
import { createSource } from "@/lib/sources/create";
import { newSourceSchema, sourceSchema } from "@/lib/sources/schemas";
import { sourceView } from "@/lib/sources/views";

export const GET = operation(
  { summary: "List sources", scope: "read", query: pageQuery, reply: pageOf(sourceSchema) },
  async ({ query: { cursor, limit } }) => {
    const before = cursor ? decodeCursor(cursor, z.int()) : Number.POSITIVE_INFINITY;
    const sources = (await allSources()).filter(({ id }) => id < before).reverse();
    const { data, nextCursor } = toPage(sources, limit, ({ id }) => id);
    return { data: await Promise.all(data.map(sourceView)), nextCursor };
  },
);

export const POST = operation(
  {
    summary: "Add a source",
    scope: "admin",
    body: newSourceSchema,
    parseBody: parseRefusingRepeats,
    reply: sourceSchema,
    status: 201,
    audit: "source.create",
  },
  async ({ body }) => sourceView(await createSource(body)),
);
