import type { Queryable } from "@/lib/db/client";
import { recordRemovals } from "@/lib/files/remove";
import { apiAccess } from "@/lib/polling/api-access";
import type { Handled } from "@/lib/work/drain";
import type { DueFile } from "./due";
import type { Kept } from "./keep";
import { CopyFailure, fileAfter } from "./policy";

export type Done = Kept | CopyFailure | "removed";

/**
 * A file that was removed during its copy stays due, and so leaves the store next. One that got a fresh link
 * during a failed try stays due too.
 */
export async function recordFiles(client: Queryable, _sourceId: number, handled: Handled<DueFile, Done>[]) {
  const now = new Date();
  const [kept, failed, removed, unremoved] = [[] as object[], [] as object[], [] as string[], [] as string[]];
  for (const { item, result } of handled) {
    const { id, output, source } = item;
    if (result === "removed") removed.push(id);
    else if (item.isRemoved) unremoved.push(id);
    else if (result instanceof CopyFailure) {
      const next = fileAfter(item, result, apiAccess(source) !== null, now);
      failed.push({ id, url: output.url, error: result.message, ...next });
    } else kept.push({ id, ...result });
  }

  // Ingest may lock the same files in another order. This is shorter than Postgres's deadlock check, so copying gives way.
  await client.$executeRaw`SET LOCAL lock_timeout = '500ms'`;
  if (kept.length > 0) {
    await client.$executeRaw`
      UPDATE files SET state = 'kept', kept_at = now(), sha256 = copy.sha256, bytes = copy.bytes,
        content_type = "contentType", inline = NULL, due_at = NULL, error = NULL
      FROM json_to_recordset(${JSON.stringify(kept)}::json) AS copy (id uuid, sha256 text, bytes bigint, "contentType" text)
      WHERE files.id = copy.id AND files.id = ANY (${handled.map(({ item }) => item.id)}::uuid[]) AND state <> 'removed'`;
  }
  if (failed.length > 0) {
    await client.$executeRaw`
      UPDATE files SET state = try.state, error = try.error, failures = try.failures, dead_ends = "deadEnds", due_at = "dueAt"
      FROM json_to_recordset(${JSON.stringify(failed)}::json)
        AS try (id uuid, url text, state text, error text, failures int, "deadEnds" int, "dueAt" timestamptz)
      WHERE files.id = try.id AND files.id = ANY (${handled.map(({ item }) => item.id)}::uuid[])
        AND files.state <> 'removed' AND output ->> 'url' IS NOT DISTINCT FROM try.url`;
  }
  if (removed.length > 0) await recordRemovals(client, removed);
  if (unremoved.length > 0) {
    await client.$executeRaw`UPDATE files SET due_at = now() + interval '10 s' WHERE id = ANY (${unremoved}::uuid[])`;
  }
}
