import { authRoute } from "@/lib/api/auth-route";
import { findOffer } from "@/lib/auth/join";
import { linkInput } from "@/lib/auth/schemas";

export const POST = authRoute(linkInput, async ({ token }) => ({ reply: { offer: await findOffer(token) } }));
