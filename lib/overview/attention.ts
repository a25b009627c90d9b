import { noteNoChange, noteTargetName } from "@/lib/auth/audit-notes";
import { db } from "@/lib/db/client";
import type { Alert } from "@/lib/db/generated/client";
import { allSources } from "@/lib/sources/cache";
import { findProblems, type Problem } from "./problems";
import { type Concern, concernSchema } from "./schemas";

/** An alert and a count of the same rows are one problem, so they share an id and are dismissed together. */
function idOf({ id, kind, subjectId, path }: Alert): string {
  // A source can have several failing models.
  if (kind === "model_failing") return `${kind}:${id}`;
  const counts: Record<string, Concern["kind"]> = {
    source_rejecting: "rejected",
    jobs_missed: "missed",
    jobs_overdue: path.endsWith("given_up") ? "given_up" : "overdue",
  };
  return `${counts[kind] ?? kind}:${subjectId}`;
}

function withAlert(alert: Alert, counted: Problem | undefined): Problem {
  const { title, detail, startedAt } = alert;
  return {
    id: idOf(alert),
    kind: "alert",
    title,
    detail: counted ? `${counted.title}. ${detail}` : detail,
    path: counted?.path ?? alert.path,
    at: startedAt.toISOString(),
    newestAt: counted && counted.newestAt > startedAt ? counted.newestAt : startedAt,
    count: counted?.count ?? 0,
  };
}

async function presentProblems(): Promise<Problem[]> {
  const [alerts, problems, dismissals] = await Promise.all([
    db().alert.findMany({ where: { clearedAt: null }, orderBy: { id: "desc" } }),
    allSources().then(findProblems),
    db().dismissal.findMany(),
  ]);
  const byId = new Map(problems.map((problem) => [problem.id, problem]));
  for (const alert of alerts) byId.set(idOf(alert), withAlert(alert, byId.get(idOf(alert))));
  for (const { concernId, newestAt, count } of dismissals) {
    const problem = byId.get(concernId);
    if (problem && problem.newestAt <= newestAt && problem.count <= count) problem.dismissed = true;
  }
  return [...byId.values()];
}

/** What someone should look at now, the most pressing first. */
export async function concerns({ includeDismissed = false } = {}): Promise<Concern[]> {
  const rank = ({ kind }: Concern) => concernSchema.shape.kind.options.indexOf(kind);
  // Not by time, so that no row moves under the pointer as its problem recurs.
  return (await presentProblems())
    .filter(({ dismissed }) => includeDismissed || !dismissed)
    .sort((a, b) => rank(a) - rank(b) || a.id.localeCompare(b.id))
    .map((problem) => concernSchema.parse(problem));
}

/** Hides a concern from everyone until something is added to it. Its rows stay as they are. */
export async function dismissConcern(id: string): Promise<{ dismissed: boolean }> {
  const problem = (await presentProblems()).find((candidate) => candidate.id === id);
  if (!problem || problem.dismissed) {
    noteNoChange();
    return { dismissed: false };
  }
  await db().$executeRaw`
    INSERT INTO dismissals AS earlier (concern_id, newest_at, count) VALUES (${id}, ${problem.newestAt}, ${problem.count})
    ON CONFLICT (concern_id) DO UPDATE
    SET newest_at = greatest(earlier.newest_at, EXCLUDED.newest_at), count = EXCLUDED.count`;
  noteTargetName(problem.title);
  return { dismissed: true };
}
