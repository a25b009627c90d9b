import type { Page } from "@/lib/common/schemas";
import { db } from "@/lib/db/client";
import { newestFirst, toPage } from "@/lib/db/paging";
import type { Alert, AlertKind } from "./schemas";

export async function listAlerts(query: {
  limit: number;
  cursor?: string;
  state?: "open" | "cleared";
}): Promise<Page<Alert>> {
  const inState = query.state && { clearedAt: query.state === "open" ? null : { not: null } };
  const rows = await db().alert.findMany(newestFirst(query, inState ?? {}));
  const alerts = rows.map(({ id, kind, title, detail, path, startedAt, clearedAt }) => ({
    id,
    kind: kind as AlertKind,
    title,
    detail,
    path,
    startedAt: startedAt.toISOString(),
    clearedAt: clearedAt?.toISOString() ?? null,
  }));
  return toPage(alerts, query.limit, ({ id }) => id);
}
