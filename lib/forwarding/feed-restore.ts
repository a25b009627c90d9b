/**
 * Run once on restored rows. Their transaction ids are another cluster's, so they are moved below zero,
 * ahead of all that this cluster will write. The shift is kept, to move older cursors by as much.
 */
export const REBASE_OUTCOME_FEED = `
  WITH restore AS (
    INSERT INTO feed_restore AS earlier (id, epoch, shift)
    SELECT 1, gen_random_uuid(),
      greatest((SELECT max(xid) FROM outcome_changes), (SELECT max(xid) FROM feed_notices), -1) + 1
    ON CONFLICT (id) DO UPDATE SET previous_epoch = earlier.epoch, epoch = EXCLUDED.epoch, shift = EXCLUDED.shift
    RETURNING shift
  ), notices AS (
    UPDATE feed_notices SET xid = xid - shift FROM restore
  )
  UPDATE outcome_changes SET xid = xid - shift FROM restore`;
