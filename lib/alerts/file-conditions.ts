import { settings } from "@/lib/common/settings";
import { db } from "@/lib/db/client";
import { storeStatus } from "@/lib/files/status";
import type { Source } from "@/lib/sources/source";
import { type Finding, MINUTE_MS } from "./finding";

/** Of each source's files that wait for a retry, or for their turn. */
const EXAMINED = 1000;
const SOON_MS = 30 * MINUTE_MS;

export async function storeFindings(): Promise<Finding[]> {
  const { pausedBecause, troubles } = await storeStatus();
  const [first] = troubles;
  if (!first) return [];
  return [
    {
      kind: "files_at_risk",
      subjectId: 0,
      starts: true,
      title: pausedBecause ? "No file is being copied" : "An instance cannot use the file store",
      detail: pausedBecause
        ? `${pausedBecause} Files are lost if their links expire meanwhile.`
        : `${first.instance}: ${first.message}`,
      path: "/settings/retention",
    },
  ];
}

/** Files that are not kept yet, and whose links may still work. */
export async function fileFindings({ id, slug }: Source, now: number): Promise<Finding[]> {
  if (!settings().store) return [];
  const [at, soon] = [new Date(now), new Date(now + SOON_MS)];
  const [risk] = await db().$queryRaw<{ error: string | null; isLost: boolean; starts: boolean }[]>`
    SELECT error, state = 'failed' AS "isLost", (state = 'failed' AND dead_ends = 0)
      OR (error IS NOT NULL AND queued_at < ${at}::timestamptz - interval '2 minutes')
      OR (deadline < ${soon} AND (failures >= 3 OR queued_at < ${at}::timestamptz - interval '1 minute')) AS starts
    FROM (
      (SELECT * FROM files WHERE source_id = ${id} AND due_at IS NOT NULL
         AND (state = 'waiting' OR (state = 'failed' AND deadline > ${at}))
       ORDER BY due_at DESC LIMIT ${EXAMINED})
      UNION ALL
      (SELECT * FROM files WHERE source_id = ${id} AND state = 'waiting' AND due_at IS NULL AND deadline < ${soon}
       ORDER BY deadline LIMIT ${EXAMINED})
      UNION ALL
      (SELECT * FROM files WHERE source_id = ${id} AND state = 'failed' AND dead_ends = 0 AND deadline > ${at}
       ORDER BY deadline LIMIT 1)
    ) AS unkept
    ORDER BY starts DESC, deadline LIMIT 1`;
  if (!risk) return [];
  return [
    {
      kind: "files_at_risk",
      subjectId: id,
      starts: risk.starts,
      title: `Source ${slug} has files at risk`,
      detail: risk.error
        ? `A file could not be copied, and is lost once its link expires. ${risk.error}`
        : "Files are waiting to be copied, and their links may expire within half an hour.",
      path: `/jobs?source=${slug}&files=${risk.isLost ? "lost" : "waiting"}`,
    },
  ];
}
