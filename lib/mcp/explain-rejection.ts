import type { Route } from "@/lib/api/route-modules";
import type { Page } from "@/lib/common/schemas";
import { PROBLEM_VERDICTS } from "@/lib/deliveries/needs-attention";
import type { DeliveryRow } from "@/lib/deliveries/schemas";
import type { Tool } from "./tool";

const NONE =
  "No such delivery is kept. A rejected body may name no job, so try with only the source, or with nothing. A recovered delivery is listed by get_job.";

/** Whoever asks seldom has a delivery's id, and a rejected webhook makes no job that could lead to one. */
export function explainRejection(getDelivery: Route, listDeliveries: Route): Tool {
  return {
    route: getDelivery,
    or: listDeliveries,
    hint: "Tells why a webhook was rejected, and the fix. Without an id, it explains the newest that matches the filters, and lists earlier ones.",
    defaults: { limit: 5 },
    rows: "earlier",
    lists: ["id", "source", "jobId", "from", "to", "limit", "cursor"],
    whole: "GET /api/v1/deliveries/{id} has it all.",
    async run(call, { id, ...filter }) {
      if (id !== undefined) return call(getDelivery, { id });
      const page = await call(listDeliveries, { verdict: PROBLEM_VERDICTS, ...filter });
      const { data, nextCursor } = page as unknown as Page<DeliveryRow>;
      const [newest, ...earlier] = data;
      if (!newest) return { note: NONE };
      return { ...(await call(getDelivery, { id: newest.id })), earlier, nextCursor };
    },
  };
}
