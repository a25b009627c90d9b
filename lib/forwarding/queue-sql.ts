/** SQL for whether the row `destination` takes an event from this source with this outcome. */
export function takes(sourceId: string, outcome: string): string {
  return `(destination.source_ids = '{}' OR ${sourceId} = ANY (destination.source_ids))
    AND (destination.outcomes = '{}' OR ${outcome} = ANY (destination.outcomes))`;
}

/**
 * Queues a forward of each row of `outcome_changed` for each destination that takes it. It only reads
 * `destinations`, so instances that store at the same time wait for nothing here.
 */
export const QUEUE_FORWARDS = `
  INSERT INTO forwards (destination_id, source_id, job_id, event_key, job_created_at, job_seq)
  SELECT destination.id, source_id, job_id, event_key, changed.created_at, seq
  FROM destinations AS destination JOIN outcome_changed AS changed ON ${takes("source_id", "outcome")}
  WHERE destination.deleted_at IS NULL
  RETURNING 1`;
