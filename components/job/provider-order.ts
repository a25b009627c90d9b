interface Stated {
  dedupeKey: string | null;
  occurredAt: string | null;
}

/**
 * Puts the deliveries of each event in the order of the times that they state, within the places that they
 * had. Everything else, and deliveries that state the same time, stay as they were.
 */
export function inProviderOrder<Entry extends { stated?: Stated }>(entries: Entry[]): Entry[] {
  const eventOf = ({ stated }: Entry) => (stated?.occurredAt ? stated.dedupeKey : null);
  const timeOf = ({ stated }: Entry) => stated?.occurredAt ?? "";
  const byTime = entries.toSorted((a, b) => timeOf(a).localeCompare(timeOf(b)));
  return entries.map((entry) => {
    if (eventOf(entry) === null) return entry;
    const earliest = byTime.findIndex((other) => eventOf(other) === eventOf(entry));
    return byTime.splice(earliest, 1)[0] ?? entry;
  });
}
