import { operation } from "@/lib/api/operation";
import { listAudit } from "@/lib/auth/audit";
import { auditEntrySchema, auditQuery } from "@/lib/auth/schemas";
import { pageOf } from "@/lib/common/schemas";

export const GET = operation(
  { summary: "List who changed what", scope: "admin", query: auditQuery, reply: pageOf(auditEntrySchema) },
  ({ query }) => listAudit(query),
);
