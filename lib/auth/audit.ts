import { z } from "zod";
import { AppError, errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import type { Page } from "@/lib/common/schemas";
import { db, type Prisma, type Queryable } from "@/lib/db/client";
import { newestFirstBy, toPage } from "@/lib/db/paging";
import { type AuditNotes, takingNotes } from "./audit-notes";
import type { AuditEntry, auditQuery } from "./schemas";

type Target = Partial<Pick<AuditEntry, "target" | "targetName">>;
type Outcome = Target & { error?: string };
export type NewEntry = Pick<AuditEntry, "actor" | "actorKind" | "action"> &
  Partial<Pick<AuditEntry, "address" | "fields">> &
  Target;

const newestFirst = newestFirstBy(
  z
    .string()
    .regex(/^\d{1,18}$/)
    .transform(BigInt),
);

/** `client` is the transaction that makes the change. */
export async function recordAudit(client: Queryable, entry: NewEntry): Promise<void> {
  await client.auditEntry.createMany({ data: { fields: [], ...entry } });
}

/**
 * For a change that shares no transaction with its entry. The entry comes first, so that a crash leaves it
 * unconfirmed rather than missing. It is taken back if nothing changed: see `AuditNotes`.
 */
export async function audited<Result>(
  entry: NewEntry,
  change: () => Promise<Result>,
  outcomeOf: (result: Result) => Outcome,
): Promise<Result> {
  const where = await db().auditEntry.create({
    data: { fields: [], ...entry, confirmed: false },
    select: { id: true },
  });
  const notes: AuditNotes = { changes: [], effects: [] };

  // Never throws: the change has been made, and its reply may hold a secret that is shown only once.
  async function settle(outcome: Outcome) {
    const { changed, changes, ...noted } = notes;
    // Settings are noted inside a transaction, which an error undoes.
    const kept = outcome.error ? [] : changes;
    const data = { ...outcome, ...noted, changes: kept as Prisma.InputJsonArray, confirmed: true };
    await (kept.length > 0 || (changed ?? !outcome.error)
      ? db().auditEntry.updateMany({ where, data })
      : db().auditEntry.deleteMany({ where })
    ).catch((error) => log().error({ entry, cause: errorMessage(error) }, "audit entry left unconfirmed"));
  }

  const result = await takingNotes(notes, change).catch(async (error) => {
    // After any other failure, such as a lost connection, the change may have been made.
    if (error instanceof AppError) await settle({ error: error.code });
    throw error;
  });
  await settle(outcomeOf(result));
  return result;
}

export async function listAudit({
  limit,
  cursor,
  action,
  ...filters
}: z.output<typeof auditQuery>): Promise<Page<AuditEntry>> {
  const actions = action && !action.includes(".") ? { startsWith: `${action}.` } : action;
  const rows = await db().auditEntry.findMany(
    newestFirst({ limit, cursor }, { ...filters, action: actions }),
  );
  const entries = rows.map((row) => ({
    ...row,
    id: String(row.id),
    at: row.at.toISOString(),
    actorKind: row.actorKind as AuditEntry["actorKind"],
    changes: row.changes as AuditEntry["changes"],
  }));
  return toPage(entries, limit, (entry) => entry.id);
}
