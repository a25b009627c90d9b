import { Prisma } from "./client";

const { sql, raw } = Prisma;

interface Walk {
  sourceId: number | Prisma.Sql;
  verdict: string | Prisma.Sql;
  where?: Prisma.Sql;
  first: "newest" | "oldest";
}

/**
 * The `FROM`, `WHERE` and `ORDER BY` that read a source's deliveries of one verdict. With ANY in place of =, only the
 * index on those two gives the order. The planner could otherwise walk the primary key, through every other delivery.
 */
export function deliveriesInOrder({ sourceId, verdict, where = sql`true`, first }: Walk): Prisma.Sql {
  const direction = raw(first === "newest" ? "DESC" : "ASC");
  return sql`FROM deliveries WHERE source_id = ANY (ARRAY[${sourceId}::int]) AND verdict = ${verdict} AND ${where}
    ORDER BY source_id ${direction}, id ${direction}`;
}
