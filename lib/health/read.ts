import { db } from "@/lib/db/client";
import { allSources } from "@/lib/sources/cache";
import { countsOf, type EndingGroup } from "./figures";
import type { Stretch, Track } from "./outage";
import { startOfMemory, startOfNow, startOfUsual } from "./periods";
import type { Endings } from "./status";

/** All that is known of one model at one source. `model` is empty for the jobs that have none. */
export interface ModelRecord {
  sourceId: number;
  source: string;
  model: string;
  track: Track;
  endings: Endings;
}

interface Row {
  sourceId: number;
  model: string;
  slots: Stretch[] | null;
  now: EndingGroup[] | null;
  usual: EndingGroup[] | null;
  alert: Track["alert"] | null;
}

/** One statement, and so one snapshot: an ending is counted once, whether or not it has been folded. */
function readRows(now: number): Promise<Row[]> {
  const [memory, present, usual] = [startOfMemory, startOfNow, startOfUsual].map((of) => new Date(of(now)));
  return db().$queryRaw`
    WITH recent AS (
      SELECT start, source_id, model, error_category, up_to_seconds, completed, failed, seconds
      FROM recent_endings WHERE start >= ${memory}
      UNION ALL
      SELECT start, source_id, model, error_category, up_to_seconds, completed, failed, seconds
      FROM ending_changes WHERE start >= ${memory}
    ), slot AS (
      SELECT source_id, model, json_agg(json_build_object(
        'start', date_part('epoch', start) * 1000, 'jobs', jobs, 'failed', failed) ORDER BY start DESC) AS slots
      FROM (
        SELECT source_id, model, start, sum(completed + failed) AS jobs, sum(failed) AS failed FROM recent GROUP BY 1, 2, 3
      ) AS summed
      WHERE jobs > 0 GROUP BY 1, 2
    ), ending_group AS (
      SELECT source_id, model, is_now, json_build_object('errorCategory', error_category, 'upToSeconds', up_to_seconds,
        'completed', sum(completed), 'failed', sum(failed), 'seconds', sum(seconds)) AS sums
      FROM (
        SELECT true AS is_now, * FROM recent WHERE start >= ${present}
        UNION ALL
        SELECT false, start, source_id, model, error_category, up_to_seconds, completed, failed, seconds
        FROM usual_endings WHERE start >= ${usual}
      ) AS ending
      GROUP BY source_id, model, is_now, error_category, up_to_seconds HAVING sum(completed + failed) > 0
    ), period AS (
      SELECT source_id, model, json_agg(sums) FILTER (WHERE is_now) AS now, json_agg(sums) FILTER (WHERE NOT is_now) AS usual
      FROM ending_group GROUP BY 1, 2
    ), latest_alert AS (
      SELECT DISTINCT ON (1, 2) subject_id AS source_id, subject_name COLLATE "C" AS model, json_build_object(
        'startedAt', round(extract(epoch FROM started_at) * 1000),
        'clearedAt', round(extract(epoch FROM cleared_at) * 1000)) AS alert
      FROM alerts WHERE kind = 'model_failing' AND (cleared_at < ${present}) IS NOT TRUE ORDER BY 1, 2, id DESC
    )
    SELECT source_id AS "sourceId", model, slots, now, usual, alert
    FROM period FULL JOIN slot USING (source_id, model) LEFT JOIN latest_alert USING (source_id, model)`;
}

/** Each model that has had a job in the past week. The time taken does not depend on the number of jobs. */
export async function readModels(now: number): Promise<ModelRecord[]> {
  const [rows, sources] = await Promise.all([readRows(now), allSources()]);
  return rows.flatMap(({ sourceId, model, slots, alert, ...periods }) => {
    const source = sources.find(({ id }) => id === sourceId)?.slug;
    if (!source) return [];
    const endings = { now: periods.now ?? [], usual: periods.usual ?? [] };
    const track = { slots: slots ?? [], usual: countsOf(endings.usual), alert: alert ?? undefined };
    return { sourceId, source, model, track, endings };
  });
}
