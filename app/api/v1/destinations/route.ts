import { operation } from "@/lib/api/operation";
import { pageQuery } from "@/lib/common/schemas";
import { destinationView, listDestinations } from "@/lib/forwarding/destination-view";
import { createDestination } from "@/lib/forwarding/destinations";
import {
  destinationListSchema,
  destinationWithSecretSchema,
  newDestinationSchema,
} from "@/lib/forwarding/schemas";

export const GET = operation(
  { summary: "List destinations", scope: "read", query: pageQuery, reply: destinationListSchema },
  ({ query }) => listDestinations(query),
);

export const POST = operation(
  {
    summary: "Add a destination; its secret is shown this once",
    scope: "admin",
    body: newDestinationSchema,
    reply: destinationWithSecretSchema,
    status: 201,
    audit: "destination.create",
  },
  async ({ body }) => {
    const created = await createDestination(body);
    return { ...(await destinationView(created)), secret: created.secret };
  },
);
