/** SQL for whether the row `destination` takes an event from this source with this outcome. */
export function takes(sourceId: string, outcome: string): string {
  return `(destination.source_ids = '{}' OR ${sourceId} = ANY (destination.source_ids))
    AND (destination.outcomes = '{}' OR ${outcome} = ANY (destination.outcomes))`;
}
