import { AppError } from "@/lib/common/errors";
import { processWide } from "@/lib/common/process-wide";
import { db } from "@/lib/db/client";
import type { Actor } from "./actor";
import { attemptPassword } from "./attempts";
import { clientAddress, isHttps } from "./origin";
import { SCOPES } from "./roles";

/** Loaded on first use, so that an instance that only takes webhooks never pays for it. */
async function auth() {
  const { api } = await processWide("auth", async () => (await import("./better-auth")).createAuth());
  return api;
}

/** The headers that give the browser its cookie. */
function cookiesFor(headers: Headers, reply: { headers: Headers }): Headers {
  const secure = isHttps(headers) ? "; Secure" : "";
  return new Headers(
    reply.headers.getSetCookie().map((cookie): [string, string] => ["set-cookie", cookie + secure]),
  );
}

export async function signedInMember(headers: Headers): Promise<(Actor & { memberId: string }) | null> {
  if (!headers.get("cookie")?.includes("landfall-")) return null;
  const session = await (await auth()).getSession({ headers });
  if (!session) return null;
  const { id, email, role } = session.user;
  return { name: email, memberId: id, scopes: role === "admin" ? [...SCOPES] : ["read"] };
}

export async function signIn(headers: Headers, body: { email: string; password: string }): Promise<Headers> {
  const api = await auth();
  const reply = await attemptPassword(body.email, clientAddress(headers), () =>
    api.signInEmail({ body, headers, returnHeaders: true }).catch((error) => {
      throw error.statusCode === 401
        ? new AppError("unauthorized", "Wrong email address or password.")
        : error;
    }),
  );
  await db().session.deleteMany({ where: { expiresAt: { lt: new Date() } } });
  return cookiesFor(headers, reply);
}

export async function startSession(headers: Headers, userId: string): Promise<Headers> {
  return cookiesFor(
    headers,
    await (await auth()).startSession({ body: { userId }, headers, returnHeaders: true }),
  );
}

export async function signOut(headers: Headers): Promise<Headers> {
  return cookiesFor(headers, await (await auth()).signOut({ headers, returnHeaders: true }));
}
