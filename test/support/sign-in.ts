import type { Landfall } from "./landfall";

export const MEMBER_PASSWORD = "a password of their own";

type Headers = Record<string, string>;

/** A request that is not redirected, with the session cookie that its reply sets, if any. */
export async function call(url: string, method: string, headers: Headers = {}, body?: unknown) {
  const response = await fetch(url, {
    method,
    headers,
    body: body === undefined ? undefined : JSON.stringify(body),
    redirect: "manual",
  });
  const text = await response.text();
  const isJson = text && response.headers.get("content-type")?.startsWith("application/json");
  const cookie = response.headers.getSetCookie()[0]?.split(";")[0] ?? "";
  return {
    status: response.status,
    headers: response.headers,
    body: isJson ? JSON.parse(text) : text,
    cookie,
  };
}

export const signIn = (origin: string, account: { email: string; password: string }, headers?: Headers) =>
  call(`${origin}/api/auth/sign-in/email`, "POST", headers, account);

/** Invites someone, who accepts. `headers` are what their browser then sends. */
export async function addMember(landfall: Landfall, email: string, role: string) {
  const invitation = await landfall.api("POST", "/invitations", { email, role });
  const token = new URL(invitation.body.url).searchParams.get("token");
  const joined = await call(
    `${landfall.url}/api/auth/join`,
    "POST",
    {},
    { token, email, password: MEMBER_PASSWORD },
  );
  return {
    id: joined.body.id as string,
    email,
    password: MEMBER_PASSWORD,
    headers: { cookie: joined.cookie, origin: landfall.url },
  };
}
