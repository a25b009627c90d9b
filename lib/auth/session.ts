import { AppError } from "@/lib/common/errors";
import { processWide } from "@/lib/common/process-wide";
import { db } from "@/lib/db/client";
import type { Actor } from "./actor";
import { attemptPassword } from "./attempts";
import { knownBrowser, knownBrowserCookie } from "./known-browser";
import { clientAddress, isHttps } from "./origin";
import { ROLE_SCOPES, type Role } from "./roles";
import { sessionToken } from "./session-cookie";

/** Loaded on first use, so that an instance that only takes webhooks never pays for it. */
async function auth() {
  const { api } = await processWide("auth", async () => (await import("./better-auth")).createAuth());
  return api;
}

/** The headers that set the browser's session cookie, and mark it as one that this member has used. */
async function cookiesFor(headers: Headers, reply: { headers: Headers }, email: string): Promise<Headers> {
  const secure = isHttps(headers) ? "; Secure" : "";
  const cookies = [...reply.headers.getSetCookie(), await knownBrowserCookie(email)];
  return new Headers(cookies.map((cookie): [string, string] => ["set-cookie", cookie + secure]));
}

export async function signedInMember(headers: Headers): Promise<(Actor & { memberId: string }) | null> {
  const cookies = headers.get("cookie");
  const token = cookies && sessionToken(cookies);
  if (!token) return null;
  const [member] = await db().$queryRaw<{ id: string; email: string; role: Role }[]>`
    SELECT users.id, email, role FROM sessions JOIN users ON users.id = user_id
    WHERE token = ${token} AND expires_at > now()`;
  return member ? { name: member.email, memberId: member.id, scopes: ROLE_SCOPES[member.role] } : null;
}

export async function signIn(headers: Headers, body: { email: string; password: string }): Promise<Headers> {
  const api = await auth();
  const { email } = body;
  const attempt = { email, address: clientAddress(headers), knownAs: await knownBrowser(headers, email) };
  const reply = await attemptPassword(attempt, () =>
    api.signInEmail({ body, headers, returnHeaders: true }).catch((error) => {
      throw error.statusCode === 401
        ? new AppError("unauthorized", "Wrong email address or password.")
        : error;
    }),
  );
  await db().session.deleteMany({ where: { expiresAt: { lt: new Date() } } });
  return cookiesFor(headers, reply, email);
}

export async function startSession(headers: Headers, userId: string): Promise<Headers> {
  const reply = await (await auth()).startSession({ body: { userId }, headers, returnHeaders: true });
  return cookiesFor(headers, reply, reply.response.email);
}

export async function signOut(headers: Headers, email: string): Promise<Headers> {
  return cookiesFor(headers, await (await auth()).signOut({ headers, returnHeaders: true }), email);
}
