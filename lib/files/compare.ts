import pLimit from "p-limit";
import type pg from "pg";
import { NIL } from "uuid";
import { markMissing } from "./missing";
import type { Store } from "./store";

const FILES_AT_A_TIME = 1000;
const CONCURRENCY = 32;

export interface Comparison {
  present: number;
  missing: number;
  /** Missing before, and now in the store again. */
  returned: number;
}

/** Holds the size of each file that has been kept against the database. */
export async function compareWithStore(client: pg.ClientBase, store: Store): Promise<Comparison> {
  const comparison = { present: 0, missing: 0, returned: 0 };
  for (let after: string | undefined = NIL; after; ) {
    const { rows }: pg.QueryResult<{ id: string; key: string; isKept: boolean; bytes: number }> =
      await client.query(
        `SELECT id, key, state = 'kept' AS "isKept", bytes::float8 FROM files
       WHERE id > $1 AND state <> 'removed' AND sha256 IS NOT NULL ORDER BY id LIMIT $2`,
        [after, FILES_AT_A_TIME],
      );
    const changed: string[] = [];
    await pLimit(CONCURRENCY).map(rows, async ({ id, key, isKept, bytes }) => {
      const isThere = (await store.size(key)) === bytes;
      if (isThere) comparison[isKept ? "present" : "returned"]++;
      else comparison.missing++;
      if (isThere !== isKept) changed.push(id);
    });
    // Those that have returned are queued too, since only their checksum can make them kept again.
    await client.query("UPDATE files SET due_at = NULL WHERE id = ANY ($1) AND state = 'waiting'", [changed]);
    const { text, values } = markMissing(changed);
    await client.query(text, values);
    after = rows.at(-1)?.id;
  }
  return comparison;
}
