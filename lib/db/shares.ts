import type { PoolConfig } from "pg";
import { processWide } from "@/lib/common/process-wide";
import { settings } from "@/lib/common/settings";
import packageJson from "@/package.json";
import { openPool, type TimeLimits } from "./connection";

/** Each has connections of its own, so that none can starve another. The engine's carries the heartbeats. */
export type Share = "ingest" | "pages" | "work" | "engine";

/** Release 0.1.0 went by "landfall" alone. */
export const APPLICATION_NAME = `landfall ${packageJson.version}`;
export const ANY_APPLICATION_NAME = "^landfall( [0-9]|$)";

/**
 * A frozen instance's row locks last this long. A webhook for one of those rows holds up all that are behind it,
 * so it must be well within their deadline. No transaction may wait for anything but the database.
 */
const idleInTransactionMs = 3_000;

const LIMITS: Record<Share, TimeLimits & { connectMs: number }> = {
  ingest: { connectMs: 3_000, statementMs: 4_500, lockMs: 4_000, idleInTransactionMs },
  pages: { connectMs: 10_000, statementMs: 30_000, lockMs: 10_000, idleInTransactionMs },
  work: { connectMs: 10_000, statementMs: 60_000, lockMs: 10_000, idleInTransactionMs },
  engine: { connectMs: 10_000, statementMs: 8_000, lockMs: 1_000, idleInTransactionMs },
};

/** The server ends a statement first. Our own limit is for a server that has stopped answering. */
const SERVER_GRACE_MS = 500;

/** Ingest's three are for arrivals, rejections, and reading the sources. A worker's pages are its metrics. */
export function shareSizes({ role, dbConnections: total } = settings()): Record<Share, number> {
  if (role === "web") return { ingest: 3, pages: total - 3, work: 0, engine: 0 };
  if (role === "worker") return { ingest: 2, pages: 1, work: total - 4, engine: 1 };
  const pages = Math.floor((total - 4) / 2);
  return { ingest: 3, pages, work: total - 4 - pages, engine: 1 };
}

const pools = processWide("pools", () => new Map<Share, ReturnType<typeof openPool>>());

function configOf(share: Share): PoolConfig {
  const max = shareSizes()[share];
  // pg would take 0 for its default of ten.
  if (max === 0) throw new Error(`An instance in this role has no connections for ${share}.`);
  return {
    application_name: APPLICATION_NAME,
    max,
    connectionTimeoutMillis: LIMITS[share].connectMs,
    query_timeout: LIMITS[share].statementMs + SERVER_GRACE_MS,
    // A restore sees an idle instance by its ingest connections.
    idleTimeoutMillis: share === "ingest" ? 0 : 60_000,
  };
}

export function poolOf(share: Share) {
  const pool = pools.get(share) ?? openPool(settings().databaseUrl ?? "", configOf(share), LIMITS[share]);
  pools.set(share, pool);
  return pool;
}

export async function closePools(): Promise<void> {
  const open = [...pools.values()];
  pools.clear();
  await Promise.all(open.map((pool) => pool.end()));
}
