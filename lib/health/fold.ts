import { subDays } from "date-fns/subDays";
import { subSeconds } from "date-fns/subSeconds";
import { db, Prisma, type Queryable } from "@/lib/db/client";
import { apiAccess } from "@/lib/polling/api-access";
import { allSources } from "@/lib/sources/cache";
import type { Work } from "@/lib/work/work";
import { DURATION_BOUNDS, LABEL_IDLE_DAYS, LABELS_PER_SOURCE, OTHER_MODELS } from "./counters";
import { NOW_MINUTES, startOfMemory, startOfNow, startOfUsual } from "./periods";

const CHANGES_AT_A_TIME = 10_000;
const MODEL_WAIT_SECONDS = 30;
/** Enough to tell from a trickle of jobs whether a failing model has recovered. */
const ROWS_KEPT_WHILE_FAILING = 100;

/**
 * A poll often names a job's model just after its webhook, and a counter cannot give a job back. So where a source can
 * be polled, a job without a model waits a little. What takes it back goes ahead of it, and the two cancel out.
 */
async function isRipe(now: number): Promise<Prisma.Sql> {
  const polled = (await allSources()).filter(apiAccess).map(({ id }) => id);
  return Prisma.sql`(model <> '' OR source_id <> ALL (${polled}::int[]) OR completed + failed + canceled < 0
    OR noted_at < ${subSeconds(now, MODEL_WAIT_SECONDS)})`;
}

async function foldChanges(client: Queryable, ripe: Prisma.Sql, now: number): Promise<number> {
  const [{ taken }] = await client.$queryRaw<[{ taken: number }]>`
    WITH change AS (
      DELETE FROM ending_changes
      WHERE id = ANY (ARRAY(SELECT id FROM ending_changes WHERE ${ripe} ORDER BY id LIMIT ${CHANGES_AT_A_TIME}))
      RETURNING *

    ), added_to_recent AS (
      INSERT INTO recent_endings AS ending (start, source_id, model, error_category, up_to_seconds, completed, failed, seconds)
      SELECT start, source_id, model, error_category, up_to_seconds, sum(completed), sum(failed), sum(seconds)
      FROM change WHERE start IS NOT NULL GROUP BY 1, 2, 3, 4, 5
      ON CONFLICT ON CONSTRAINT recent_endings_pkey DO UPDATE SET completed = ending.completed + EXCLUDED.completed,
        failed = ending.failed + EXCLUDED.failed, seconds = ending.seconds + EXCLUDED.seconds

    ), step AS (
      SELECT source_id, model, up_to_seconds, sum(completed) AS completed, sum(failed) AS failed,
        sum(canceled) AS canceled, sum(seconds) AS seconds, sum(cost_usd) AS cost_usd
      FROM change GROUP BY 1, 2, 3

    -- Models that have a label keep it. The busiest of the others take the places that are left.
    ), labelled AS (
      SELECT source_id, model FROM (
        SELECT source_id, model, row_number() OVER (
          PARTITION BY source_id ORDER BY bool_or(has_label) DESC, sum(jobs) DESC, model) AS place
        FROM (
          SELECT source_id, model, true AS has_label, 0 AS jobs FROM model_counters
          UNION ALL SELECT source_id, model, false, completed + failed + canceled FROM step
        ) AS candidate
        WHERE model NOT IN ('', ${OTHER_MODELS}) GROUP BY 1, 2
      ) AS ranked
      WHERE place <= ${LABELS_PER_SOURCE}

    ), counted AS (
      INSERT INTO model_counters AS counter (source_id, model, name, net, peak, changed_at)
      SELECT source_id,
        CASE WHEN model = '' OR (source_id, model) IN (SELECT * FROM labelled) THEN model ELSE ${OTHER_MODELS} END,
        name, sum(amount), greatest(sum(amount), 0), ${new Date(now)}::timestamptz
      FROM step, LATERAL (
        VALUES ('completed', completed), ('failed', failed), ('canceled', canceled), ('cost_usd', cost_usd),
          ('seconds', seconds), ('timed', CASE WHEN up_to_seconds > 0 THEN completed END)
        UNION ALL
        SELECT 'within_' || bound, completed FROM unnest(${DURATION_BOUNDS}::int[]) AS bound
        WHERE up_to_seconds > 0 AND up_to_seconds <= bound
      ) AS measure (name, amount)
      GROUP BY 1, 2, 3 HAVING sum(amount) <> 0
      ON CONFLICT ON CONSTRAINT model_counters_pkey DO UPDATE SET net = counter.net + EXCLUDED.net,
        peak = greatest(counter.peak, counter.net + EXCLUDED.net), changed_at = EXCLUDED.changed_at
    )
    SELECT count(*)::int AS taken FROM change`;
  return taken;
}

/** Moves what is no longer "now" into "usual". Jobs that ended during an alert, or led up to one, are dropped. */
function ageEndings(client: Queryable, now: number): Promise<number> {
  const [present, memory, usual] = [startOfNow, startOfMemory, startOfUsual].map((of) => new Date(of(now)));
  return client.$executeRaw`
    WITH outage AS MATERIALIZED (
      SELECT subject_id AS source_id, subject_name COLLATE "C" AS model, cleared_at,
        started_at - make_interval(mins => ${NOW_MINUTES + 1}::int) AS began_at,
        CASE WHEN cleared_at IS NULL THEN greatest(${memory}::timestamptz, (
          SELECT start FROM recent_endings WHERE (source_id, model) = (subject_id, subject_name)
          ORDER BY start DESC OFFSET ${ROWS_KEPT_WHILE_FAILING} LIMIT 1)) END AS kept_from
      FROM alerts WHERE kind = 'model_failing' AND (cleared_at < ${usual}) IS NOT TRUE

    ), aged AS (
      DELETE FROM recent_endings AS ending
      WHERE start < ${present} AND NOT EXISTS (
        SELECT FROM outage WHERE (source_id, model) = (ending.source_id, ending.model) AND ending.start >= kept_from)
      RETURNING *

    ), expired AS (
      DELETE FROM usual_endings WHERE start < ${usual}
    )
    INSERT INTO usual_endings AS ending (start, source_id, model, error_category, up_to_seconds, completed, failed, seconds)
    SELECT date_bin('1 day', start, 'epoch'), source_id, model, error_category, up_to_seconds,
      sum(completed), sum(failed), sum(seconds)
    FROM aged
    WHERE start >= ${usual} AND NOT EXISTS (
      SELECT FROM outage WHERE (source_id, model) = (aged.source_id, aged.model)
        AND aged.start >= began_at AND (aged.start > cleared_at) IS NOT TRUE)
    GROUP BY 1, 2, 3, 4, 5
    ON CONFLICT ON CONSTRAINT usual_endings_pkey DO UPDATE SET completed = ending.completed + EXCLUDED.completed,
      failed = ending.failed + EXCLUDED.failed, seconds = ending.seconds + EXCLUDED.seconds`;
}

function releaseIdleLabels(client: Queryable, now: number): Promise<number> {
  return client.$executeRaw`
    DELETE FROM model_counters WHERE (source_id, model) IN (
      SELECT source_id, model FROM model_counters GROUP BY 1, 2 HAVING max(changed_at) < ${subDays(now, LABEL_IDLE_DAYS)})`;
}

export async function foldEndings(now = Date.now(), claim = { carryOn: true }): Promise<void> {
  const ripe = await isRipe(now);
  const foldOnce = () =>
    db().$transaction(async (client) => {
      await client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('landfall.endings'))`;
      await releaseIdleLabels(client, now);
      const taken = await foldChanges(client, ripe, now);
      await ageEndings(client, now);
      return taken;
    });
  while ((await foldOnce()) === CHANGES_AT_A_TIME && claim.carryOn);
}

export const foldingEndings: Work = {
  name: "model health",
  everyMs: 3_000,
  async dueKeys() {
    const now = Date.now();
    const due = await db().$queryRaw<unknown[]>`
      (SELECT 1 FROM ending_changes WHERE ${await isRipe(now)} ORDER BY id LIMIT 1)
      UNION ALL
      SELECT 1 FROM recent_endings WHERE start < ${new Date(startOfNow(now))} AND (source_id, model) NOT IN (
        SELECT subject_id, subject_name FROM alerts WHERE kind = 'model_failing' AND cleared_at IS NULL)
      LIMIT 1`;
    return due.map(() => "all");
  },
  run: (claim) => foldEndings(Date.now(), claim),
};
