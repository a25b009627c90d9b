import { noteNoChange, noteSettings, noteTargetName } from "@/lib/auth/audit-notes";
import { AppError } from "@/lib/common/errors";
import type { Page, PageQuery } from "@/lib/common/schemas";
import { db, type Prisma, type Queryable } from "@/lib/db/client";
import { newestFirst, toPage } from "@/lib/db/paging";
import { requireSource } from "@/lib/sources/cache";
import type { NewPrice, Price } from "./schemas";
import { isFirstPrice, type PriceUnit } from "./terms";

/** Usage reads the whole list for each report. */
const MAX_PRICES = 5000;

type Row = Prisma.PriceModel;

/** Of one model and source, each price applies until the next in this order starts. */
const historyOf = (client: Queryable, models: string[]) =>
  client.price.findMany({
    where: { model: { in: models } },
    orderBy: [{ startsAt: { sort: "asc", nulls: "first" } }, { id: "asc" }],
  });

const startOf = (row: Pick<Row, "startsAt">) => row.startsAt?.getTime() ?? Number.NEGATIVE_INFINITY;

async function priceViews(rows: Row[]): Promise<Price[]> {
  const models = rows.map(({ model }) => model);
  const history = await historyOf(db(), models);
  const sources = await db().source.findMany({ select: { id: true, slug: true } });
  return rows.map((row) => {
    const own = history.filter(({ model, sourceId }) => model === row.model && sourceId === row.sourceId);
    const next = own[own.findIndex(({ id }) => id === row.id) + 1];
    return {
      id: row.id,
      model: row.model,
      usd: row.usd.toNumber(),
      per: row.per as PriceUnit,
      source: sources.find(({ id }) => id === row.sourceId)?.slug ?? null,
      from: row.startsAt?.toISOString() ?? null,
      until: next?.startsAt?.toISOString() ?? null,
      replaced: next !== undefined && startOf(next) === startOf(row),
      createdAt: row.createdAt.toISOString(),
    };
  });
}

const priceView = async (row: Row) => (await priceViews([row]))[0] as Price;

const audited = ({ usd, per, source, from }: Price) => ({ usd, per, source, from });

export async function listPrices({ model, ...page }: PageQuery & { model?: string }): Promise<Page<Price>> {
  const rows = await db().price.findMany(newestFirst(page, { model }));
  return toPage(await priceViews(rows), page.limit, ({ id }) => id);
}

/** A request that repeats the price in force adds nothing, so it is safe to send again. */
export async function addPrice(input: NewPrice): Promise<{ price: Price; isNew: boolean }> {
  const { model, usd, per, from } = input;
  const sourceId = input.source ? (await requireSource(input.source)).id : null;
  const { row, isNew } = await db().$transaction(async (client) => {
    await client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('landfall.prices'))`;
    const history = await historyOf(client, [model]);
    const pricedSources = history.map((price) => price.sourceId);
    const startsAt = from ?? (isFirstPrice(sourceId, pricedSources) ? null : new Date());
    const start = startOf({ startsAt });
    const inForce = history.findLast((price) => price.sourceId === sourceId && startOf(price) <= start);
    if (inForce?.usd.equals(usd) && inForce.per === per && (!from || startOf(inForce) === start))
      return { row: inForce, isNew: false };
    if ((await client.price.count()) >= MAX_PRICES)
      throw new AppError("conflict", `The list holds ${MAX_PRICES} prices at most. Delete some first.`);
    return { row: await client.price.create({ data: { model, sourceId, usd, per, startsAt } }), isNew: true };
  });
  const price = await priceView(row);
  noteTargetName(model);
  if (isNew) noteSettings(null, audited(price));
  else noteNoChange();
  return { price, isNew };
}

export async function deletePrice(id: number): Promise<void> {
  const row = await db().price.findUnique({ where: { id } });
  const price = row && (await priceView(row));
  if (!price || (await db().price.deleteMany({ where: { id } })).count === 0)
    throw new AppError("not_found", "There is no such price.");
  noteTargetName(price.model);
  noteSettings(audited(price), null);
}
