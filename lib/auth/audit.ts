import { z } from "zod";
import { errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import type { Page } from "@/lib/common/schemas";
import { db } from "@/lib/db/client";
import { decodeCursor, toPage } from "@/lib/db/paging";
import type { AuditEntry, auditQuery } from "./schemas";

type NewEntry = Pick<AuditEntry, "actor" | "actorKind" | "action"> &
  Partial<Pick<AuditEntry, "address" | "target" | "targetName" | "fields">>;

const position = z.string().regex(/^\d{1,18}$/);

/** Never throws: the change has been made, and its reply may hold a secret that is shown only once. */
export async function recordAudit(entry: NewEntry): Promise<void> {
  try {
    await db().auditEntry.createMany({ data: { fields: [], ...entry } });
  } catch (error) {
    log().error({ entry, cause: errorMessage(error) }, "audit entry not stored");
  }
}

export async function listAudit({
  limit,
  cursor,
  ...filters
}: z.output<typeof auditQuery>): Promise<Page<AuditEntry>> {
  const rows = await db().auditEntry.findMany({
    where: {
      ...filters,
      id: { lt: cursor === undefined ? undefined : BigInt(decodeCursor(cursor, position)) },
    },
    orderBy: { id: "desc" },
    take: limit + 1,
  });
  const entries = rows.map((row) => ({
    ...row,
    id: String(row.id),
    at: row.at.toISOString(),
    actorKind: row.actorKind as AuditEntry["actorKind"],
  }));
  return toPage(entries, limit, (entry) => entry.id);
}
