import { authRoute } from "@/lib/api/auth-route";
import { signInInput } from "@/lib/auth/schemas";
import { signIn } from "@/lib/auth/session";

export const POST = authRoute(signInInput, async (body, headers) => ({
  reply: { email: body.email },
  headers: await signIn(headers, body),
}));
