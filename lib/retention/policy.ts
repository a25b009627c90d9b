import { isDeepStrictEqual } from "node:util";
import { noteSettings } from "@/lib/auth/audit-notes";
import { AppError } from "@/lib/common/errors";
import { db } from "@/lib/db/client";
import { keptTotals } from "@/lib/files/status";
import { BATCH_TIMEOUT_MS } from "./batch";
import type { Ages, AgesChange, RetentionView } from "./schemas";
import { shortenedAges } from "./shortened";

const MAX_HELD_COUNT = 10_000;

const DISK_PARTS = {
  deliveries: ["deliveries"],
  jobs: ["jobs", "job_summaries", "outcome_changes", "feed_notices", "files"],
  events: ["events", "replaced_receipts"],
  forwards: ["forwards", "forward_attempts"],
};

async function diskInUse(): Promise<RetentionView["disk"]> {
  const [[{ bytes }], parts] = await Promise.all([
    db().$queryRaw<[{ bytes: number }]>`SELECT pg_database_size(current_database())::float8 AS bytes`,
    db().$queryRaw<{ name: string; bytes: number }[]>`
      SELECT part.key AS name, coalesce(sum(pg_total_relation_size(to_regclass(name))), 0)::float8 AS bytes
      FROM json_each(${JSON.stringify(DISK_PARTS)}::json) AS part, json_array_elements_text(part.value) AS name
      GROUP BY part.key ORDER BY bytes DESC`,
  ]);
  const other = Math.max(0, bytes - parts.reduce((sum, part) => sum + part.bytes, 0));
  return { bytes, parts: [...parts, { name: "other", bytes: other }] };
}

export async function readRetention(): Promise<RetentionView> {
  const [row, heldJobs, disk, kept] = await Promise.all([
    db().retention.findFirst(),
    db().retentionHold.count({ take: MAX_HELD_COUNT }),
    diskInUse(),
    keptTotals(),
  ]);
  return {
    bodyDays: row?.bodyDays ?? null,
    jobDays: row?.jobDays ?? null,
    fileDays: row?.fileDays ?? null,
    prunedAt: row?.prunedAt?.toISOString() ?? null,
    heldJobs,
    disk,
    files: { count: kept.files, bytes: kept.bytes },
  };
}

/** Waits for a batch that is under way, so nothing is pruned by the old ages once this returns. */
export async function setAges({ mayShorten, ...change }: AgesChange): Promise<void> {
  const fromTheStart = {
    bodiesAfter: null,
    deliveriesAfter: null,
    jobsAfterTime: null,
    jobsAfterSeq: null,
    prunedAt: null,
  };
  await db().$transaction(
    async (client) => {
      await client.retention.createMany({ data: {}, skipDuplicates: true });
      const [before] = await client.$queryRaw<[Ages]>`
        SELECT body_days AS "bodyDays", job_days AS "jobDays", file_days AS "fileDays" FROM retention FOR UPDATE`;
      const unwanted = mayShorten && shortenedAges(before, change).find((name) => !mayShorten.includes(name));
      if (unwanted) {
        throw new AppError(
          "conflict",
          `Nothing was saved: this would shorten ${unwanted}, which is now ${before[unwanted] ?? "for ever"}.`,
        );
      }
      const after = { ...before, ...change };
      noteSettings(before, after);
      if (isDeepStrictEqual(after, before)) return;
      await client.retention.updateMany({ data: { ...after, ...fromTheStart } });
      await client.retentionHold.deleteMany({ where: { erase: false } });
    },
    { timeout: BATCH_TIMEOUT_MS },
  );
}
