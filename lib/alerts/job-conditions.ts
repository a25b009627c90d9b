import { db } from "@/lib/db/client";
import { sourcePath } from "@/lib/sources/paths";
import type { Source } from "@/lib/sources/source";
import { DAY_MS, type Finding, MINUTE_MS, utcMinute } from "./finding";

/** An overdue job is polled at once, which settles most of them before anyone needs to know. */
const POLL_GRACE_MS = MINUTE_MS;

export async function jobFindings({ id, slug }: Source, now: number): Promise<Finding[]> {
  const [{ overdueAt, givenUpAt, missed }] = await db().$queryRaw<
    [{ overdueAt: Date | null; givenUpAt: Date | null; missed: boolean }]
  >`SELECT
      (SELECT min(overdue_at) FROM polls WHERE source_id = ${id} AND given_up_at IS NULL) AS "overdueAt",
      (SELECT max(given_up_at) FROM polls WHERE source_id = ${id}) AS "givenUpAt",
      EXISTS (SELECT FROM missed_jobs AS find WHERE source_id = ${id} AND dismissed_at IS NULL AND automatic
        AND (SELECT true FROM jobs WHERE source_id = ${id} AND job_id = find.job_id) IS NULL) AS missed`;

  const findings: Finding[] = [];
  const overdue = { kind: "jobs_overdue", subjectId: id, title: `Source ${slug} has overdue jobs` } as const;
  if (overdueAt && overdueAt.getTime() < now - POLL_GRACE_MS) {
    findings.push({
      ...overdue,
      starts: true,
      detail: `The oldest was due at ${utcMinute(overdueAt)}, and still has no outcome.`,
      path: `/jobs?source=${slug}&watch=overdue`,
    });
  } else if (givenUpAt && givenUpAt.getTime() > now - DAY_MS) {
    // Giving up on a job is no reason to say that all is well.
    findings.push({
      ...overdue,
      starts: false,
      title: `Source ${slug} has jobs that were given up`,
      detail: `Landfall stopped waiting for the latest one at ${utcMinute(givenUpAt)}.`,
      path: `/jobs?source=${slug}&watch=given_up`,
    });
  }
  if (missed) {
    findings.push({
      kind: "jobs_missed",
      subjectId: id,
      starts: true,
      title: `Source ${slug} may have missed jobs`,
      detail: "The provider lists finished jobs whose webhooks never arrived. Import or dismiss them.",
      path: sourcePath(slug, "missed"),
    });
  }
  return findings;
}
