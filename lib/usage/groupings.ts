import { db, Prisma } from "@/lib/db/client";
import { ERROR_CATEGORY, metadataText } from "@/lib/jobs/conditions";
import type { JobFilter } from "@/lib/jobs/filter-schema";
import { type CalendarUnit, periodAt, periodStart, periodsBetween, shiftPeriod } from "./calendar";
import { type GroupName, metadataKeyOf } from "./groups";

const { sql } = Prisma;

export interface Grouping {
  /** What the row `job` is grouped by. It is worked out for every job, so it is kept cheap. */
  key: Prisma.Sql;
  /** Corrects the key of the few jobs for which the cheap one is wrong. */
  refine?: (key: Prisma.Sql) => Prisma.Sql;
  /** The key as the reply shows it, where that differs. */
  text?: (key: Prisma.Sql) => Prisma.Sql;
  /** The summaries do not hold what the key is worked out from. */
  readsJobs?: boolean;
  /** The times at which a key that goes by time changes. */
  starts?: Date[];
}

async function byCalendar(unit: CalendarUnit, { from, to }: JobFilter, timeZone: string): Promise<Grouping> {
  const [{ oldest, newest }] = await db().$queryRaw<[{ oldest: Date | null; newest: Date | null }]>`
    SELECT greatest(least(min(created_at), now()), ${from ?? null}::timestamptz) AS oldest,
      least(greatest(max(created_at), now()), ${to ?? null}::timestamptz) AS newest FROM jobs`;
  const periodOf = (time: Date | null) => periodAt(unit, Number(time), timeZone);
  // One more at each end, for a job that is stored before the report is read.
  const names = periodsBetween(shiftPeriod(periodOf(oldest), -1), shiftPeriod(periodOf(newest), 1));
  const starts = names.slice(1).map((name) => periodStart(name, timeZone));
  return {
    starts,
    key: sql`width_bucket(job.created_at, ${starts.map((start) => start.toISOString())}::timestamptz[])`,
    text: (key) => sql`(${JSON.stringify(names)}::jsonb ->> ${key})`,
  };
}

/**
 * An object or a list is no value. Only a text that starts like one needs its type looked up. `[` and `{` differ
 * in one bit, and testing for both at once makes a report 4% quicker.
 */
const byMetadata = (name: string): Grouping => ({
  readsJobs: true,
  key: sql`(job.metadata ->> ${name}::text) COLLATE "C"`,
  refine: (key) => sql`CASE WHEN ascii(${key}) | 32 = ascii('{') THEN ${metadataText(name)} ELSE ${key} END`,
});

export async function groupingOf(name: GroupName, filter: JobFilter, timeZone: string): Promise<Grouping> {
  switch (name) {
    case "model":
      return { key: sql`nullif(job.model, '')` };
    case "source":
      return { key: sql`job.source_id`, text: (key) => sql`(SELECT slug FROM sources WHERE id = ${key})` };
    case "outcome":
      return { key: sql`job.outcome` };
    case "errorCategory":
      return { key: sql`CASE WHEN job.error IS NOT NULL THEN ${ERROR_CATEGORY} END`, readsJobs: true };
    case "day":
    case "month":
      return byCalendar(name, filter, timeZone);
    default:
      return byMetadata(metadataKeyOf(name));
  }
}
