import { AsyncLocalStorage } from "node:async_hooks";
import { PrismaPg } from "@prisma/adapter-pg";
import { processWide } from "@/lib/common/process-wide";
import { settings } from "@/lib/common/settings";
import { schemaIn } from "./connection";
import type { PrismaClient } from "./generated/client";
import * as Prisma from "./prisma";
import { closePools, poolOf, type Share } from "./shares";

export { Prisma };

/** The client, or a transaction on it. */
export type Queryable = Prisma.TransactionClient;

interface Database {
  client: PrismaClient;
  adapter: ReturnType<PrismaPg["connect"]>;
}

const background = processWide("in-background", () => new AsyncLocalStorage<true>());
const databases = processWide("databases", () => new Map<Share, Database>());

// Process-wide, since the adapter knows a pool by its class, and would take another bundle's for settings.
const connect = processWide("connect", () => (share: Share): Database => {
  const adapter = new PrismaPg(poolOf(share), { schema: schemaIn(settings().databaseUrl ?? "") });
  const client = new Prisma.Client({ adapter, transactionOptions: { maxWait: 10_000, timeout: 30_000 } });
  return { client, adapter: adapter.connect() };
});

function databaseOf(share: Share): Database {
  const database = databases.get(share) ?? connect(share);
  databases.set(share, database);
  return database;
}

/** Whatever this starts, however indirectly, gets background work's share of the connections from `db()`. */
export function inBackground<Result>(start: () => Result): Result {
  return background.run(true, start);
}

export const db = () => databaseOf(background.getStore() ? "work" : "pages").client;
export const ingestDb = () => databaseOf("ingest").client;

/** The driver adapter under a share's client. A transaction has none that Prisma gives out. */
export const adapterOf = (client: Queryable) =>
  [...databases.values()].find((each) => each.client === client)?.adapter;

/** Heartbeats must not wait behind the work that they vouch for. */
export const enginePool = () => poolOf("engine");

export async function closeDb(): Promise<void> {
  const open = [...databases.values()];
  databases.clear();
  await Promise.all([closePools(), ...open.map(({ client }) => client.$disconnect())]);
}
