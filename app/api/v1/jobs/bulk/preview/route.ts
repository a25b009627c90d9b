import { operation } from "@/lib/api/operation";
import { noteNoChange } from "@/lib/auth/audit-notes";
import { resendPreviewSchema } from "@/lib/forwarding/schemas";
import { previewBulkResend } from "@/lib/redelivery/bulk-resend";
import { bulkTargetsSchema } from "@/lib/redelivery/schemas";

/** A POST only because a selection is too long for a URL. */
export const POST = operation(
  {
    summary: "Preview which destinations a bulk resend would go to",
    scope: "operate",
    body: bulkTargetsSchema,
    example: { filter: { forwarding: "dead" } },
    reply: resendPreviewSchema,
    audit: "job.bulk_preview",
  },
  ({ body }) => {
    noteNoChange();
    return previewBulkResend(body);
  },
);
