import { operation } from "@/lib/api/operation";
import { deletedSchema, idParams } from "@/lib/forwarding/schemas";
import { deletePrice } from "@/lib/prices/prices";

export const DELETE = operation(
  {
    summary: "Delete a price",
    scope: "admin",
    params: idParams,
    reply: deletedSchema,
    audit: "price.delete",
  },
  async ({ params }) => {
    await deletePrice(params.id);
    return params;
  },
);
