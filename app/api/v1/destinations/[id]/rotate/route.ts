import { operation } from "@/lib/api/operation";
import { destinationView } from "@/lib/forwarding/destination-view";
import { rotateSecret } from "@/lib/forwarding/destinations";
import { destinationWithSecretSchema, idParams, rotationSchema } from "@/lib/forwarding/schemas";

export const POST = operation(
  {
    summary: "Give a destination a new secret, shown this once",
    scope: "admin",
    params: idParams,
    body: rotationSchema,
    reply: destinationWithSecretSchema,
    audit: "destination.rotate_secret",
  },
  async ({ params, body }) => {
    const rotated = await rotateSecret(params.id, body.overlapHours);
    return { ...(await destinationView(rotated)), secret: rotated.secret };
  },
);
