import { AsyncLocalStorage } from "node:async_hooks";
import { PrismaPg } from "@prisma/adapter-pg";
import type { Pool, PoolConfig } from "pg";
import { processWide } from "@/lib/common/process-wide";
import { settings } from "@/lib/common/settings";
import { TicketRedeemingClient } from "./by-reference";
import { openPool, poolConfig, schemaIn } from "./connection";
import { Prisma, PrismaClient } from "./generated/client";

export { Prisma };

// The shared client finds nested SQL with `instanceof`, and would bind another bundle's fragment as a value.
const IS_SQL = Symbol.for("landfall.sql");
Object.defineProperty(Prisma.Sql.prototype, IS_SQL, { value: true });
Object.defineProperty(Prisma.Sql, Symbol.hasInstance, {
  value: (value?: { [IS_SQL]?: true }) => value?.[IS_SQL] === true,
  configurable: true,
});

/** The client, or a transaction on it. */
export type Queryable = Prisma.TransactionClient;

const background = processWide("in-background", () => new AsyncLocalStorage<true>());
const clients = processWide(
  "database",
  (): Partial<Record<"pages" | "work" | "ingest", PrismaClient>> => ({}),
);
const engine = processWide("engine-pool", (): { pool?: Pool } => ({}));

/** Of LANDFALL_DB_CONNECTIONS, one is the engine's. */
function shares() {
  const rest = settings().dbConnections - 1;
  const work = Math.round((rest - 3) / 2);
  return { ingest: 3, work, pages: rest - 3 - work };
}

function connect(pool: PoolConfig): PrismaClient {
  const { databaseUrl = "" } = settings();
  const adapter = new PrismaPg(
    { ...poolConfig(databaseUrl), application_name: "landfall", Client: TicketRedeemingClient, ...pool },
    { schema: schemaIn(databaseUrl) },
  );
  return new PrismaClient({ adapter, transactionOptions: { maxWait: 5_000, timeout: 30_000 } });
}

/** Whatever this starts, however indirectly, gets background work's share of the connections from `db()`. */
export function inBackground<Result>(start: () => Result): Result {
  return background.run(true, start);
}

export function db(): PrismaClient {
  const share = background.getStore() ? "work" : "pages";
  clients[share] ??= connect({
    max: shares()[share],
    connectionTimeoutMillis: 10_000,
    query_timeout: 60_000,
    idleTimeoutMillis: 60_000,
  });
  return clients[share];
}

/** Ingest has connections of its own, so that slow pages cannot starve it, and gives up sooner. */
export function ingestDb(): PrismaClient {
  clients.ingest ??= connect({
    max: shares().ingest,
    connectionTimeoutMillis: 3_000,
    query_timeout: 5_000,
    idleTimeoutMillis: 0,
  });
  return clients.ingest;
}

/** Heartbeats must not wait behind the work that they vouch for. */
export function enginePool(): Pool {
  engine.pool ??= openPool(settings().databaseUrl ?? "", {
    application_name: "landfall",
    max: 1,
    connectionTimeoutMillis: 10_000,
    query_timeout: 10_000,
    idleTimeoutMillis: 0,
  });
  return engine.pool;
}

export async function closeDb(): Promise<void> {
  const open = [clients.pages, clients.work, clients.ingest];
  const { pool } = engine;
  clients.pages = clients.work = clients.ingest = engine.pool = undefined;
  await Promise.all([pool?.end(), ...open.map((client) => client?.$disconnect())]);
}
