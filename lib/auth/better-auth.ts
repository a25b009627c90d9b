import { prismaAdapter } from "better-auth/adapters/prisma";
import { createAuthEndpoint } from "better-auth/api";
import { setSessionCookie } from "better-auth/cookies";
import { betterAuth } from "better-auth/minimal";
import { z } from "zod";
import { db } from "@/lib/db/client";
import { MAX_PASSWORD_LENGTH } from "./roles";
import { cookiePrefix, sessionSecret } from "./session-cookie";

const SESSION_SECONDS = 30 * 24 * 60 * 60;

/** For a member who has shown who they are in another way than by password. */
const startSession = createAuthEndpoint(
  "/start-session",
  { method: "POST", body: z.object({ userId: z.string() }), metadata: { SERVER_ONLY: true } },
  async (context) => {
    const { internalAdapter } = context.context;
    const user = await internalAdapter.findUserById(context.body.userId);
    if (!user) throw context.error("UNAUTHORIZED");
    await setSessionCookie(context, { user, session: await internalAdapter.createSession(user.id) });
    return { email: user.email };
  },
);

/** Its HTTP handler is never mounted: our routes call the few endpoints that we need, so nobody can sign up. */
export function createAuth() {
  return betterAuth({
    baseURL: "http://localhost",
    secret: sessionSecret(),
    database: prismaAdapter(db(), { provider: "postgresql" }),
    emailAndPassword: { enabled: true, disableSignUp: true, maxPasswordLength: MAX_PASSWORD_LENGTH },
    user: { additionalFields: { role: { type: "string", input: false } } },
    session: { expiresIn: SESSION_SECONDS, disableSessionRefresh: true },
    plugins: [{ id: "start-session", endpoints: { startSession } }],
    telemetry: { enabled: false },
    logger: { disabled: true },
    rateLimit: { enabled: false },
    advanced: {
      cookiePrefix: cookiePrefix(),
      // One instance can be reached by both http and https, so this is decided for each request.
      useSecureCookies: false,
      ipAddress: { ipAddressHeaders: ["x-landfall-client-address"] },
      database: { validateSchema: false },
    },
  });
}
