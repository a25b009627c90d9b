import { operation } from "@/lib/api/operation";
import { noteNoChange } from "@/lib/auth/audit-notes";
import { previewErasure } from "@/lib/redelivery/bulk-erase";
import { eraseTargetsSchema } from "@/lib/redelivery/schemas";
import { erasePreviewSchema } from "@/lib/retention/schemas";

/** A POST keeps the customer's name out of a proxy's log, and a selection is too long for a URL. */
export const POST = operation(
  {
    summary: "See what a bulk erase would remove, without erasing anything",
    scope: "admin",
    body: eraseTargetsSchema,
    example: { filter: { metadataKey: "customer", metadataValue: "acme" } },
    reply: erasePreviewSchema,
    audit: "job.erase_preview",
  },
  ({ body }) => {
    noteNoChange();
    return previewErasure(body);
  },
);
