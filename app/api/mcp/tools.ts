import { explainRejection } from "@/lib/mcp/explain-rejection";
import type { Tool } from "@/lib/mcp/tool";
import { GET as getDelivery } from "../v1/deliveries/[id]/route";
import { GET as listDeliveries } from "../v1/deliveries/route";
import { GET as listForwards } from "../v1/jobs/[source]/[jobId]/forwards/route";
import { POST as redeliverJob } from "../v1/jobs/[source]/[jobId]/redeliver/route";
import { POST as resendJob } from "../v1/jobs/[source]/[jobId]/resend/route";
import { GET as getJob } from "../v1/jobs/[source]/[jobId]/route";
import { GET as listJobs } from "../v1/jobs/route";
import { GET as listConcerns } from "../v1/overview/attention/route";
import { GET as getUsage } from "../v1/usage/route";

export const TOOLS: Record<string, Tool> = {
  find_jobs: {
    route: listJobs,
    hint: "Newest first, in brief. With only a job's id or a customer's name, pass it as q.",
    defaults: { limit: 10 },
    leavesOut: /^(provider|kind|via|outputs|revision|(queued|compute)Seconds|(?!created|erased)\w+At)$/,
    longestText: 200,
    whole: "get_job has more.",
  },
  get_job: {
    route: getJob,
    hint: "Also gives its outputs and its forwards to your app. find_jobs tells a job's source.",
    run: async (call, args) => ({
      ...(await call(getJob, args)),
      forwards: (await call(listForwards, { source: args.source, jobId: args.jobId })).data,
    }),
    whole: "GET /api/v1/jobs/{source}/{jobId} and its /forwards have it all.",
  },
  explain_rejection: explainRejection(getDelivery, listDeliveries),
  get_usage: {
    route: getUsage,
    hint: 'Takes every filter of find_jobs. For one customer: metadataKey ["customer"], metadataValue ["acme"], spelt exactly as in find_jobs. Spend is costUsd plus estimatedUsd, and leaves out the costUnknown jobs.',
    defaults: { limit: 50 },
    lists: [
      "from",
      "to",
      "by",
      "metadataKey",
      "metadataValue",
      "source",
      "model",
      "timeZone",
      "limit",
      "cursor",
    ],
    refuses: ["format", "bom"],
    ifMore: "These rows are not the total: leave out `by` for that.",
  },
  needs_attention: { route: listConcerns, hint: "The most pressing comes first." },
  redeliver_job: { route: redeliverJob, hint: "get_job then shows the result." },
  resend_job: { route: resendJob, hint: "get_job then shows what each answered." },
};
