import { PrismaPg } from "@prisma/adapter-pg";
import type { PoolConfig } from "pg";
import { processWide } from "@/lib/common/process-wide";
import { settings } from "@/lib/common/settings";
import { TicketRedeemingClient } from "./by-reference";
import { poolConfig, schemaIn } from "./connection";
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

const clients = processWide("database", (): { general?: PrismaClient; ingest?: PrismaClient } => ({}));

function connect(pool: PoolConfig): PrismaClient {
  const { databaseUrl = "" } = settings();
  const adapter = new PrismaPg(
    { ...poolConfig(databaseUrl), application_name: "landfall", Client: TicketRedeemingClient, ...pool },
    { schema: schemaIn(databaseUrl) },
  );
  return new PrismaClient({ adapter, transactionOptions: { maxWait: 5_000, timeout: 30_000 } });
}

export function db(): PrismaClient {
  clients.general ??= connect({
    max: 10,
    connectionTimeoutMillis: 10_000,
    query_timeout: 60_000,
    idleTimeoutMillis: 60_000,
  });
  return clients.general;
}

/** Ingest has connections of its own, so that slow pages cannot starve it, and gives up sooner. */
export function ingestDb(): PrismaClient {
  clients.ingest ??= connect({
    max: 4,
    connectionTimeoutMillis: 3_000,
    query_timeout: 5_000,
    idleTimeoutMillis: 0,
  });
  return clients.ingest;
}

export async function closeDb(): Promise<void> {
  const open = [clients.general, clients.ingest];
  clients.general = clients.ingest = undefined;
  await Promise.all(open.map((client) => client?.$disconnect()));
}
