import { operation } from "@/lib/api/operation";
import { actorSchema } from "@/lib/auth/schemas";

export const GET = operation(
  { summary: "Tell who is calling, and what they may do", scope: "read", reply: actorSchema },
  async ({ actor: { tokenId: _, ...actor } }) => actor,
);
