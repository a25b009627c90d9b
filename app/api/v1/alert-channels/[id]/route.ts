import { deleteChannel } from "@/lib/alerts/channels";
import { operation } from "@/lib/api/operation";
import { deletedSchema, idParams } from "@/lib/forwarding/schemas";

export const DELETE = operation(
  {
    summary: "Delete an alert channel",
    scope: "admin",
    params: idParams,
    reply: deletedSchema,
    audit: "alert_channel.delete",
  },
  async ({ params }) => {
    await deleteChannel(params.id);
    return params;
  },
);
