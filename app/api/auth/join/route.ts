import { authRoute } from "@/lib/api/auth-route";
import { join } from "@/lib/auth/join";
import { clientAddress } from "@/lib/auth/origin";
import { joinInput } from "@/lib/auth/schemas";
import { startSession } from "@/lib/auth/session";

export const POST = authRoute(joinInput, async (body, headers) => {
  const member = await join(body, clientAddress(headers));
  return { reply: member, status: 201, headers: await startSession(headers, member.id) };
});
