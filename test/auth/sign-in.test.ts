import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Landfall, launchLandfall } from "../support/landfall";
import { query } from "../support/postgres";
import { addMember, call, signIn } from "../support/sign-in";

const DASHBOARD_URL = "https://dashboard.example.test";
const PUBLIC_URL = "https://hooks.example.test";

let landfall: Landfall;
beforeAll(async () => {
  landfall = await launchLandfall({
    env: { LANDFALL_DASHBOARD_URL: DASHBOARD_URL, LANDFALL_PUBLIC_URL: PUBLIC_URL },
  });
});
afterAll(() => landfall.stop());

const at = (path: string) => landfall.url + path;
const me = (headers: Record<string, string>) => call(at("/api/v1/me"), "GET", headers);

describe("signing in", () => {
  test("gives a cookie that scripts cannot read, and that ends on signing out", async () => {
    const { cookie, headers, body } = await signIn(landfall.url, {
      ...landfall.admin,
      email: " Admin@Example.TEST\n",
    });
    expect(headers.get("set-cookie")).toMatch(/HttpOnly.*SameSite=Lax/);
    expect(body).toEqual({ email: landfall.admin.email });
    expect((await me({ cookie })).body).toMatchObject({
      name: landfall.admin.email,
      scopes: ["read", "expect", "operate", "admin"],
    });
    expect((await call(at("/api/auth/sign-out"), "POST", { cookie, origin: landfall.url })).status).toBe(200);
    expect((await me({ cookie })).status).toBe(401);
  });

  test("works at each of its addresses, with a secure cookie only over https", async () => {
    for (const origin of [
      DASHBOARD_URL,
      PUBLIC_URL,
      landfall.url,
      landfall.url.replace("127.0.0.1", "localhost"),
    ]) {
      const { status, headers } = await signIn(landfall.url, landfall.admin, { origin });
      expect([origin, status, /; Secure/.test(headers.get("set-cookie")!)]).toEqual([
        origin,
        200,
        origin.startsWith("https"),
      ]);
    }
    expect(
      (await signIn(landfall.url, landfall.admin, { origin: "https://other.example.test" })).status,
    ).toBe(403);
  });

  test("is limited for each address, alike whether or not it has an account", async () => {
    const member = await addMember(landfall, "guessed@example.test", "viewer");
    const guess = async (email: string) => {
      const replies = await Promise.all(
        Array.from({ length: 12 }, (_, index) =>
          signIn(
            landfall.url,
            { email: index % 2 ? email.toUpperCase() : email, password: "wrong" },
            { "x-forwarded-for": `192.0.2.${index}` },
          ),
        ),
      );
      return replies.map(({ status, body }) => `${status} ${body.error.message}`).sort();
    };
    const replies = await guess(member.email);
    expect(replies.map((reply) => Number.parseInt(reply, 10))).toEqual([...Array(10).fill(401), 429, 429]);
    expect(await guess("nobody@example.test")).toEqual(replies);

    const locked = await signIn(landfall.url, member);
    expect(locked.status).toBe(429);
    expect(Number(locked.headers.get("retry-after"))).toBeGreaterThan(800);
    expect((await signIn(landfall.url, landfall.admin)).status).toBe(200);

    await query(landfall.databaseUrl, "UPDATE sign_in_attempts SET resets_at = now()");
    expect((await signIn(landfall.url, member)).status).toBe(200);
    expect(await query(landfall.databaseUrl, "SELECT * FROM sign_in_attempts")).toEqual([]);
  });

  test("a stranger's guesses do not lock out a browser that has signed in before", async () => {
    const member = await addMember(landfall, "known@example.test", "viewer");
    const markOf = ({ headers }: { headers: Headers }) => ({
      cookie: headers.getSetCookie().at(-1)!.split(";")[0]!,
    });
    const guess = (headers?: Record<string, string>) =>
      Promise.all(
        Array.from({ length: 10 }, () => signIn(landfall.url, { ...member, password: "no" }, headers)),
      );
    const statusFrom = async (headers?: Record<string, string>) =>
      (await signIn(landfall.url, member, headers)).status;
    const known = markOf(await signIn(landfall.url, member));
    const stolen = markOf(await signIn(landfall.url, member));
    const anothers = markOf(await signIn(landfall.url, landfall.admin)).cookie.split("=")[1];
    expect((await me(known)).status).toBe(401);

    await guess();
    await guess(stolen);
    expect(await statusFrom(known)).toBe(200);
    expect(await statusFrom()).toBe(429);
    expect(await statusFrom(stolen)).toBe(429);
    expect(await statusFrom({ cookie: known.cookie.replace(/=.*/, `=${anothers}`) })).toBe(429);

    const changed = await call(at("/api/auth/change-password"), "POST", member.headers, {
      currentPassword: member.password,
      newPassword: member.password,
    });
    expect([changed.status, await statusFrom(known), await statusFrom(markOf(changed))]).toEqual([
      200, 429, 200,
    ]);
  });

  test("nobody can sign up", async () => {
    const account = { email: "new@example.test", password: "long enough password" };
    expect((await call(at("/api/auth/sign-up/email"), "POST", {}, account)).status).toBe(404);
    expect((await call(at("/api/auth/join"), "POST", {}, { ...account, token: "" })).status).toBe(403);
  });

  test("a stored token is no use without its signature", async () => {
    const { cookie } = await signIn(landfall.url, landfall.admin);
    const [, unsigned, signature] = /([^ ]+session_token=\w+)\.([^;]+)/.exec(cookie)!;
    const other = (signature[0] === "A" ? "B" : "A") + signature.slice(1);
    const endings = [`.${signature}`, "", ".", `.${other}`, `.${signature.slice(0, 20)}`, ".%E0%"];
    const replies = await Promise.all(endings.map((ending) => me({ cookie: unsigned + ending })));
    expect(replies.map(({ status }) => status)).toEqual([200, 401, 401, 401, 401, 401]);
  });

  test("a session ends when it expires", async () => {
    const { id, headers } = await addMember(landfall, "expiring@example.test", "viewer");
    expect((await me(headers)).status).toBe(200);
    await query(
      landfall.databaseUrl,
      "UPDATE sessions SET expires_at = now() - interval '1 s' WHERE user_id = $1",
      [id],
    );
    expect((await me(headers)).status).toBe(401);
  });
});

test("a cookie changes nothing from another origin, or from none", async () => {
  const { cookie } = await signIn(landfall.url, landfall.admin);
  const statusWith = async (headers: Record<string, string>) =>
    (await call(at("/api/v1/tokens"), "POST", { cookie, ...headers }, { name: "t", scopes: ["read"] }))
      .status;
  for (const origin of [
    "https://other.example.test",
    "http://127.0.0.1:1",
    "null",
    `${DASHBOARD_URL}.other.test`,
  ]) {
    expect([origin, await statusWith({ origin })]).toEqual([origin, 403]);
  }
  expect(
    await statusWith({ origin: "https://other.example.test", "x-forwarded-host": "other.example.test" }),
  ).toBe(403);
  expect(await statusWith({})).toBe(403);
  expect(await statusWith({ origin: landfall.url })).toBe(201);
  expect(await statusWith({ origin: DASHBOARD_URL })).toBe(201);
});

test("changing a password needs the current one, and signs the other browsers out", async () => {
  const member = await addMember(landfall, "changing@example.test", "viewer");
  const other = await signIn(landfall.url, member);
  const change = (currentPassword: string) =>
    call(at("/api/auth/change-password"), "POST", member.headers, {
      currentPassword,
      newPassword: "another password",
    });
  expect((await change("wrong")).status).toBe(400);
  const { cookie } = await change(member.password);
  expect([(await me({ cookie })).status, (await me({ cookie: other.cookie })).status]).toEqual([200, 401]);
  expect((await signIn(landfall.url, member)).status).toBe(401);
  expect((await signIn(landfall.url, { ...member, password: "another password" })).status).toBe(200);
});

describe("headers", () => {
  test("a page sends the browser to sign in at the address that it used", async () => {
    const { status, headers } = await call(at("/jobs?outcome=failed"), "GET");
    expect([status, headers.get("location")]).toEqual([303, "/sign-in?next=%2Fjobs%3Foutcome%3Dfailed"]);
  });

  test("each page gets a new nonce, and every script carries it", async () => {
    const [page, again] = await Promise.all([call(at("/sign-in"), "GET"), call(at("/sign-in"), "GET")]);
    const policy = page.headers.get("content-security-policy")!;
    const nonce = policy.match(/script-src 'nonce-([^']+)' 'strict-dynamic';/)![1];
    expect(again.headers.get("content-security-policy")).not.toContain(nonce);
    const scripts = page.body.match(/<script[^>]*>/g);
    expect(scripts.length).toBeGreaterThan(0);
    for (const script of scripts) expect(script).toContain(`nonce="${nonce}"`);
    expect(page.headers.get("referrer-policy")).toBe("no-referrer");
  });

  test("API replies can run nothing, and the webhook route is left bare", async () => {
    const unknown = await call(at("/api/v1/nothing/here"), "GET");
    expect([unknown.status, unknown.body.error.code]).toEqual([404, "not_found"]);
    for (const { headers } of [unknown, await me({ authorization: `Bearer ${landfall.token}` })]) {
      expect(headers.get("content-security-policy")).toContain("sandbox");
      expect(headers.get("x-content-type-options")).toBe("nosniff");
    }
    const webhook = await call(at("/api/webhooks/sume"), "POST", {}, { padding: "x".repeat(200_000) });
    expect(webhook.headers.has("content-security-policy")).toBe(false);
    const [stored] = await query(landfall.databaseUrl, "SELECT length(body) FROM deliveries");
    expect(stored.length).toBe(200_014);
  });
});
