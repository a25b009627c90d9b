import { z } from "zod";
import { download } from "@/lib/api/download";
import { operation } from "@/lib/api/operation";
import { pollReply } from "@/lib/jobs/detail";
import { jobParams } from "@/lib/jobs/schemas";

export const GET = operation(
  {
    summary: "Download the provider's reply to a poll",
    scope: "read",
    params: jobParams,
    query: z.object({ dedupeKey: z.string() }),
    reply: { mediaTypes: ["application/octet-stream"] },
  },
  async ({ params, query }) =>
    download(await pollReply(params.source, params.jobId, query.dedupeKey), "poll-reply.json"),
);
