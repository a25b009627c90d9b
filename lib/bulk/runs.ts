import { hash } from "node:crypto";
import { validate as isUuid, v7 } from "uuid";
import { z } from "zod";
import type { Actor } from "@/lib/auth/actor";
import { noteChange, noteNoChange, noteTargetName } from "@/lib/auth/audit-notes";
import { requireScope } from "@/lib/auth/authorize";
import { AppError } from "@/lib/common/errors";
import type { Page } from "@/lib/common/schemas";
import { db, type Prisma } from "@/lib/db/client";
import type { BulkRun } from "@/lib/db/generated/client";
import { decodeCursor, toPage } from "@/lib/db/paging";
import { endRun, RUNS, type RunKind } from "@/lib/work/runs";
import { wake } from "@/lib/work/wake";
import type { Work } from "@/lib/work/work";
import type { BulkRunView, bulkQuery } from "./schemas";
import { scopeToCancel } from "./scope";

const KEEP_ENDED_MS = 30 * 24 * 3_600_000;

/** Lists leave these out: a filter may hold thousands of ids. */
const INTERNALS = { filter: true, cursor: true } as const;

function toView(run: Omit<BulkRun, keyof typeof INTERNALS>): BulkRunView {
  const tallies = run.tallies as Record<string, number>;
  const isWaiting = run.state === "running" && run.wakeAt.getTime() > Date.now() + 1_000;
  return {
    id: run.id,
    kind: run.kind,
    label: run.label,
    state: run.state as BulkRunView["state"],
    total: run.total,
    done: Object.values(tallies).reduce((sum, count) => sum + count, 0),
    tallies,
    waitingUntil: isWaiting ? run.wakeAt.toISOString() : null,
    error: run.error,
    requestedBy: run.requestedBy,
    createdAt: run.createdAt.toISOString(),
    finishedAt: run.finishedAt?.toISOString() ?? null,
  };
}

/** A recovery's label may hold a filter's values, which the audit trail never does. */
const noteRun = ({ kind, label }: Pick<BulkRun, "kind" | "label">) =>
  noteTargetName(kind === "recover" ? "Recover deliveries" : label);

/** Starts a run, or returns the one that is already doing the same work. */
export async function startBulkRun<Filter, Cursor>(
  { name: kind }: RunKind<Filter, Cursor>,
  request: { filter: Filter; total: number; label: string; requestedBy: string },
): Promise<BulkRunView> {
  const runningKey = hash("sha256", JSON.stringify([kind, request.filter]));
  const id = v7();
  const run = await db().bulkRun.upsert({
    where: { runningKey },
    create: { ...request, filter: request.filter as Prisma.InputJsonValue, id, kind, runningKey },
    // Not empty, or Prisma would read and then insert, and two requests at once could collide.
    update: { runningKey },
  });
  noteRun(run);
  if (run.id === id) noteChange(`Started a bulk run of ${run.total.toLocaleString("en-US")}`);
  else noteNoChange();
  wake(RUNS);
  return toView(run);
}

export async function getBulkRun(id: string): Promise<BulkRunView> {
  const run = isUuid(id) && (await db().bulkRun.findUnique({ where: { id }, omit: INTERNALS }));
  if (!run) throw new AppError("not_found", "There is no such bulk run.");
  return toView(run);
}

export async function listBulkRuns({
  state,
  limit,
  cursor,
}: z.output<typeof bulkQuery>): Promise<Page<BulkRunView>> {
  const runs = await db().bulkRun.findMany({
    // Searches for missed jobs are listed under their source.
    where: { state, search: null, id: cursor ? { lt: decodeCursor(cursor, z.uuid()) } : undefined },
    orderBy: { id: "desc" },
    take: limit + 1,
    omit: INTERNALS,
  });
  return toPage(runs.map(toView), limit, ({ id }) => id);
}

/** The step under way is finished and counted; what has been done stays done. */
export async function cancelBulkRun(id: string, by: Actor): Promise<BulkRunView> {
  const run = await getBulkRun(id);
  requireScope(by, scopeToCancel(run));
  noteRun(run);
  if (run.state !== "running") noteNoChange();
  await endRun(id, "canceled", null);
  return getBulkRun(id);
}

export const forgettingRuns: Work = {
  name: "old runs",
  everyMs: 3_600_000,
  run: () => db().bulkRun.deleteMany({ where: { finishedAt: { lt: new Date(Date.now() - KEEP_ENDED_MS) } } }),
};
