import { operation } from "@/lib/api/operation";
import { destinationView } from "@/lib/forwarding/destination-view";
import { deleteDestination, requireDestination, updateDestination } from "@/lib/forwarding/destinations";
import {
  deletedSchema,
  destinationChangeSchema,
  destinationSchema,
  idParams,
} from "@/lib/forwarding/schemas";

export const GET = operation(
  { summary: "Get a destination", scope: "read", params: idParams, reply: destinationSchema },
  async ({ params }) => destinationView(await requireDestination(params.id)),
);

export const PATCH = operation(
  {
    summary: "Change, pause or resume a destination",
    scope: "admin",
    params: idParams,
    body: destinationChangeSchema,
    reply: destinationSchema,
    audit: "destination.update",
  },
  async ({ params, body }) => destinationView(await updateDestination(params.id, body)),
);

export const DELETE = operation(
  {
    summary: "Delete a destination and its forwards",
    scope: "admin",
    params: idParams,
    reply: deletedSchema,
    audit: "destination.delete",
  },
  async ({ params }) => {
    await deleteDestination(params.id);
    return params;
  },
);
