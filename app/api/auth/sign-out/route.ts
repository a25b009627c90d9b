import { z } from "zod";
import { authRoute } from "@/lib/api/auth-route";
import { requireMember } from "@/lib/auth/authorize";
import { signOut } from "@/lib/auth/session";

export const POST = authRoute(z.object({}), async (_body, headers) => {
  const { name } = await requireMember(headers);
  return { reply: {}, headers: await signOut(headers, name) };
});
