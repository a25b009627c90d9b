import { operation } from "@/lib/api/operation";
import { listMembers } from "@/lib/auth/members";
import { memberSchema } from "@/lib/auth/schemas";
import { pageOf, pageQuery } from "@/lib/common/schemas";

export const GET = operation(
  { summary: "List the team's members", scope: "admin", query: pageQuery, reply: pageOf(memberSchema) },
  ({ query }) => listMembers(query),
);
