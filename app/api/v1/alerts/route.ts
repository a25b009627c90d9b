import { listAlerts } from "@/lib/alerts/list";
import { alertListSchema, alertQuery } from "@/lib/alerts/schemas";
import { operation } from "@/lib/api/operation";

export const GET = operation(
  { summary: "List alerts, open and cleared", scope: "read", query: alertQuery, reply: alertListSchema },
  ({ query }) => listAlerts(query),
);
