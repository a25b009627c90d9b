import { operation } from "@/lib/api/operation";
import { addPrice, listPrices } from "@/lib/prices/prices";
import { newPriceSchema, priceListSchema, priceQuery, priceSchema } from "@/lib/prices/schemas";

export const GET = operation(
  { summary: "List prices", scope: "read", query: priceQuery, reply: priceListSchema },
  ({ query }) => listPrices(query),
);

export const POST = operation(
  {
    summary: "Add a price, from which jobs with no cost get an estimate",
    scope: "admin",
    body: newPriceSchema,
    example: { model: "acme/clip-1", usd: 0.04, per: "job" },
    reply: priceSchema,
    status: 201,
    otherStatuses: [200],
    audit: "price.create",
  },
  async ({ body }) => {
    const { price, isNew } = await addPrice(body);
    return isNew ? price : Response.json(price);
  },
);
