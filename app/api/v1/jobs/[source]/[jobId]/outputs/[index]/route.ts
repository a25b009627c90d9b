import { z } from "zod";
import { operation } from "@/lib/api/operation";
import { downloadOutput } from "@/lib/jobs/download";
import { jobParams } from "@/lib/jobs/schemas";

export const GET = operation(
  {
    summary: "Download an output that needs the source's API key",
    scope: "read",
    params: jobParams.extend({ index: z.coerce.number().int().min(0) }),
    reply: { mediaTypes: ["video/*", "audio/*", "image/*", "application/octet-stream"] },
  },
  ({ params, request }) => downloadOutput(params.source, params.jobId, params.index, request),
);
