import { noteSettings } from "@/lib/auth/audit-notes";
import { db, type Prisma, type Queryable } from "@/lib/db/client";
import { periodAt, periodRange } from "./calendar";
import { readUsage } from "./report";
import type { SpendLimit, SpendLimitChange } from "./schemas";

type Saved = Pick<Prisma.SpendLimitModel, "dailyUsd" | "timeZone">;

export async function savedSpendLimit(client: Queryable = db()): Promise<Saved> {
  return (await client.spendLimit.findFirst()) ?? { dailyUsd: null, timeZone: "UTC" };
}

const shown = ({ dailyUsd, timeZone }: Saved) => ({ dailyUsd: dailyUsd?.toNumber() ?? null, timeZone });

/** The limit beside what has been spent on its present day. */
export async function spendAgainst(limit: Saved, now = Date.now()): Promise<SpendLimit> {
  const { dailyUsd, timeZone } = limit;
  const day = periodAt("day", now, timeZone);
  const { data } = await readUsage({ ...periodRange(day, timeZone), timeZone, percentiles: false });
  const [{ costUsd = "0", estimatedUsd = "0", costUnknown = 0 } = {}] = data;
  const isOver = dailyUsd?.minus(costUsd).lessThan(estimatedUsd) ?? false;
  return {
    ...shown(limit),
    today: { day, costUsd: Number(costUsd), estimatedUsd: Number(estimatedUsd), costUnknown, isOver },
  };
}

export const readSpendLimit = async () => spendAgainst(await savedSpendLimit());

export async function setSpendLimit(change: SpendLimitChange): Promise<void> {
  const [before, after] = await db().$transaction(async (client) => {
    await client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('landfall.spend_limit'))`;
    const saved = await savedSpendLimit(client);
    return [
      saved,
      await client.spendLimit.upsert({ where: { id: 1 }, create: change, update: change }),
    ] as const;
  });
  noteSettings(shown(before), shown(after));
}
