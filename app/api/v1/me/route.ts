import { operation } from "@/lib/api/operation";
import { actorSchema } from "@/lib/auth/schemas";

export const GET = operation(
  { summary: "Get the caller's name and scopes", scope: "read", reply: actorSchema },
  async ({ actor: { tokenId: _, ...actor } }) => actor,
);
