import { authRoute } from "@/lib/api/auth-route";
import { requireMember } from "@/lib/auth/authorize";
import { clientAddress } from "@/lib/auth/origin";
import { changePassword } from "@/lib/auth/reset-password";
import { passwordChange } from "@/lib/auth/schemas";
import { startSession } from "@/lib/auth/session";

export const POST = authRoute(passwordChange, async (body, headers) => {
  const member = await requireMember(headers);
  await changePassword(member, body, clientAddress(headers));
  return { reply: {}, headers: await startSession(headers, member.memberId) };
});
