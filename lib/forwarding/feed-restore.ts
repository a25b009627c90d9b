/**
 * Run once on restored rows. Their transaction ids are another cluster's, so they are moved below zero,
 * ahead of all that this cluster will write. The shift is kept, to move older cursors by as much.
 */
export const REBASE_OUTCOME_FEED = `
  WITH restore AS (
    INSERT INTO feed_restore AS earlier (id, epoch, shift)
    SELECT 1, gen_random_uuid(), greatest(max(xid) + 1, 0) FROM outcome_changes
    ON CONFLICT (id) DO UPDATE SET previous_epoch = earlier.epoch, epoch = EXCLUDED.epoch, shift = EXCLUDED.shift
    RETURNING shift
  )
  UPDATE outcome_changes SET xid = xid - shift FROM restore`;
