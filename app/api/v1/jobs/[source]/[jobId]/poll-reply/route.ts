import { z } from "zod";
import { operation } from "@/lib/api/operation";
import { pollReply } from "@/lib/jobs/detail";
import { jobParams } from "@/lib/jobs/schemas";

const HEADERS = {
  "content-type": "application/octet-stream",
  "content-disposition": 'attachment; filename="poll-reply.json"',
  "cache-control": "no-store",
};

export const GET = operation(
  {
    summary: "Download the provider's reply to the poll that read an event",
    scope: "read",
    params: jobParams,
    query: z.object({ dedupeKey: z.string() }),
    reply: { mediaTypes: ["application/octet-stream"] },
  },
  async ({ params, query }) =>
    new Response(await pollReply(params.source, params.jobId, query.dedupeKey), { headers: HEADERS }),
);
