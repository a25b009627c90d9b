import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { connectTo } from "@/lib/db/connection";
import { type Landfall, launchLandfall } from "../support/landfall";
import { query } from "../support/postgres";
import { addMember, call, MEMBER_PASSWORD } from "../support/sign-in";

let landfall: Landfall;
beforeAll(async () => {
  landfall = await launchLandfall();
});
afterAll(() => landfall.stop());

const v1 = (method: string, path: string, headers: Record<string, string>, body?: unknown) =>
  call(`${landfall.url}/api/v1${path}`, method, headers, body);
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
const join = (url: string, email: string) =>
  call(
    `${landfall.url}/api/auth/join`,
    "POST",
    {},
    { token: new URL(url).searchParams.get("token"), email, password: MEMBER_PASSWORD },
  );
const invite = async (email: string) => (await landfall.api("POST", "/invitations", { email })).body;
const lastEntry = async () => (await landfall.api("GET", "/audit?limit=1")).body.data[0];

describe("an invitation", () => {
  test("makes one account, for its own address, however many use it at once", async () => {
    const { url, email, role } = await invite(" Once@Example.test ");
    expect([email, role]).toEqual(["once@example.test", "viewer"]);
    expect((await join(url, "someone-else@example.test")).status).toBe(400);
    const replies = await Promise.all([1, 2, 3].map(() => join(url, email)));
    expect(replies.map((reply) => reply.status).sort()).toEqual([201, 403, 403]);
    expect((await landfall.api("POST", "/invitations", { email })).status).toBe(409);
    expect((await landfall.api("GET", "/invitations")).body.data).toEqual([]);
  });

  test("ends when it is replaced, withdrawn or expired", async () => {
    const replaced = await invite("late@example.test");
    const withdrawn = await invite("late@example.test");
    expect((await join(replaced.url, replaced.email)).status).toBe(403);
    await landfall.api("DELETE", `/invitations/${withdrawn.id}`);
    expect((await join(withdrawn.url, withdrawn.email)).status).toBe(403);
    const expired = await invite("late@example.test");
    await query(landfall.databaseUrl, "UPDATE access_links SET expires_at = now() - interval '1 s'");
    expect((await join(expired.url, expired.email)).status).toBe(403);
  });

  test("does not sign anyone in as the admin who made it", async () => {
    const admin = await addMember(landfall, "inviter@example.test", "admin");
    const { url } = (await v1("POST", "/invitations", admin.headers, { email: "x@example.test" })).body;
    expect((await call(`${landfall.url}/api/auth/link${new URL(url).search}`, "GET")).cookie).toBe("");
    await landfall.api("DELETE", `/members/${admin.id}`);
  });
});

describe("members", () => {
  test.each([
    ["demoted", "PATCH", 403],
    ["removed", "DELETE", 401],
  ])(
    "an admin who is %s loses their rights and their open invitations at once",
    async (word, method, status) => {
      const admin = await addMember(landfall, `${word}@example.test`, "admin");
      const kept = (
        await v1("POST", "/invitations", admin.headers, { email: "spare@example.test", role: "admin" })
      ).body;
      await landfall.api(method, `/members/${admin.id}`, { role: "Viewer" });
      expect((await v1("GET", "/members", admin.headers)).status).toBe(status);
      expect((await join(kept.url, kept.email)).status).toBe(403);
    },
  );

  test.each(["demoted", "removed"])(
    "an admin who is %s loses their admin tokens and what those made; others stay unless picked",
    async (fate) => {
      const admin = await addMember(landfall, `${fate}-maker@example.test`, "admin");
      const make = async (headers: Record<string, string>, name: string, scope: string) =>
        (await v1("POST", "/tokens", headers, { name, scopes: [scope] })).body;
      const script = await make(admin.headers, "script", "admin");
      const child = await make(bearer(script.token), "child", "admin");
      const app = await make(admin.headers, "app", "expect");
      const picked = await make(bearer(child.token), "picked", "read");
      const anothers = await make(bearer(landfall.token), "another's", "admin");
      const spare = (await v1("POST", "/invitations", bearer(child.token), { email: "y@example.test" })).body;
      const stepDown = (id: string) =>
        fate === "removed"
          ? landfall.api("DELETE", `/members/${admin.id}?revokeTokens=${id}`)
          : landfall.api("PATCH", `/members/${admin.id}`, { role: "viewer", revokeTokens: [id] });

      expect((await stepDown(anothers.id)).status).toBe(400);
      expect((await stepDown(picked.id)).body).toMatchObject({
        revokedTokens: [{ name: "picked" }, { name: "child" }, { name: "script" }],
        keptTokens: [{ name: "app" }],
      });
      expect(await lastEntry()).toMatchObject({
        targetName: admin.email,
        changes: [{ field: "role", from: "admin", to: fate === "removed" ? null : "viewer" }],
        effects: expect.arrayContaining(["Revoked the token script"]),
      });
      const statuses = [script, child, picked, anothers].map(
        async ({ token }) => (await v1("GET", "/me", bearer(token))).status,
      );
      expect(await Promise.all(statuses)).toEqual([401, 401, 401, 200]);
      expect((await v1("POST", "/jobs", bearer(app.token), { source: "sume", jobId: fate })).status).toBe(
        200,
      );
      expect((await join(spare.url, spare.email)).status).toBe(403);
      expect(
        (await landfall.api("GET", `/tokens?owner=${admin.email}&revoked=false`)).body.data,
      ).toMatchObject([{ name: "app", ownerLeft: true }]);
    },
  );

  test.each([
    ["PATCH", { role: "viewer" }],
    ["DELETE", undefined],
  ])("an operate token lasts while its maker is an operator, and ends with %s", async (method, change) => {
    const member = await addMember(landfall, `${method}-stepping-down@example.test`, "admin");
    const make = async (scope: string) =>
      (await v1("POST", "/tokens", member.headers, { name: scope, scopes: [scope] })).body;
    const [, , operate] = [await make("admin"), await make("read"), await make("operate")];
    expect(operate.scopes).toEqual(["read", "operate"]);

    expect((await landfall.api("PATCH", `/members/${member.id}`, { role: " Operator" })).body).toMatchObject({
      role: "operator",
      revokedTokens: [{ name: "admin" }],
      keptTokens: [{ name: "operate" }, { name: "read" }],
    });
    expect((await v1("GET", "/members", member.headers)).body.error.message).toBe(
      "Only an admin can do this, and you are an operator.",
    );
    expect((await v1("GET", "/me", bearer(operate.token))).status).toBe(200);

    expect((await landfall.api(method, `/members/${member.id}`, change)).body).toMatchObject({
      revokedTokens: [{ name: "operate" }],
      keptTokens: [{ name: "read" }],
    });
    expect((await v1("GET", "/me", bearer(operate.token))).status).toBe(401);
  });

  test("an admin token that is being made as its maker is demoted does not survive", async () => {
    const admin = await addMember(landfall, "racing@example.test", "admin");
    const make = () => v1("POST", "/tokens", admin.headers, { name: "late", scopes: ["admin"] });
    await Promise.all([
      make(),
      landfall.api("PATCH", `/members/${admin.id}`, { role: "viewer" }),
      make(),
      make(),
    ]);
    expect((await landfall.api("GET", `/tokens?owner=${admin.email}&revoked=false`)).body.data).toEqual([]);
  });

  test("one admin is left when all are removed or demoted at once", async () => {
    await addMember(landfall, "second@example.test", "admin");
    const admins = async () =>
      (await landfall.api("GET", "/members")).body.data.filter((member: any) => member.role === "admin");
    const [first, second] = await admins();
    const replies = await Promise.all([
      landfall.api("DELETE", `/members/${first.id}`),
      landfall.api("PATCH", `/members/${second.id}`, { role: "viewer" }),
    ]);
    expect(replies.map((reply) => reply.status).sort()).toEqual([200, 409]);
    expect(await admins()).toHaveLength(1);
  });

  test("are listed by cursor", async () => {
    const all = (await landfall.api("GET", "/members")).body.data;
    const first = (await landfall.api("GET", "/members?limit=1")).body;
    const rest = (await landfall.api("GET", `/members?cursor=${first.nextCursor}`)).body;
    expect([...first.data, ...rest.data]).toEqual(all);
  });
});

test("an API token is shown once, stored as a hash, and works until it is revoked", async () => {
  const { id, token } = (await landfall.api("POST", "/tokens", { name: "reports", scopes: ["READ"] })).body;
  const listed = async () => (await landfall.api("GET", "/tokens")).body.data[0];
  expect((await listed()).lastUsedAt).toBeNull();
  expect((await v1("GET", "/me", bearer(token))).body).toEqual({
    name: "reports",
    memberId: null,
    scopes: ["read"],
  });
  expect((await listed()).lastUsedAt).not.toBeNull();

  const stored = await query(
    landfall.databaseUrl,
    "SELECT t::text FROM api_tokens t UNION SELECT a::text FROM audit_entries a",
  );
  expect(JSON.stringify([stored, await listed(), landfall.output()])).not.toContain(token.slice(3));

  await landfall.api("DELETE", `/tokens/${id}`);
  expect((await v1("GET", "/me", bearer(token))).status).toBe(401);
});

test("an admin token that was stored before there were operators may operate", async () => {
  const { id, token } = (await landfall.api("POST", "/tokens", { name: "old", scopes: ["admin"] })).body;
  await query(landfall.databaseUrl, "UPDATE api_tokens SET scopes = '{read, expect, admin}' WHERE id = $1", [
    id,
  ]);
  expect((await v1("POST", "/deliveries/recovery", bearer(token), {})).status).toBe(202);
});

describe("the audit trail", () => {
  test("has who, what, the target and the names of fields, but no secret", async () => {
    const admin = await addMember(landfall, "auditing@example.test", "admin");
    await v1(
      "PATCH",
      "/sources/sume",
      { ...admin.headers, "x-landfall-client-address": "192.0.2.1" },
      { secrets: ["a-very-secret-value"] },
    );
    const entry = await lastEntry();
    expect(entry).toMatchObject({
      actor: admin.email,
      actorKind: "member",
      action: "source.update",
      target: "sume",
      fields: ["secrets"],
      changes: [{ field: "secrets", secret: true }],
      address: "127.0.0.1",
      confirmed: true,
    });
    expect(JSON.stringify(entry)).not.toContain("a-very-secret-value");
    const filtered = await landfall.api("GET", `/audit?actor=${admin.email}&action=member.join`);
    expect(filtered.body.data).toMatchObject([{ targetName: admin.email }]);
  });

  test("has a change before it is made, so that a crash cannot hide it", async () => {
    const blocker = await connectTo(landfall.databaseUrl);
    await blocker.query("BEGIN; LOCK retention");
    const changed = landfall.api("PATCH", "/retention", { bodyDays: 900 });
    await expect
      .poll(lastEntry, { timeout: 20_000 })
      .toMatchObject({ action: "retention.update", confirmed: false })
      .finally(() => blocker.end());
    expect((await changed).status).toBe(200);
    expect(await lastEntry()).toMatchObject({ action: "retention.update", confirmed: true });
  });

  test("leaves out what was refused, and the jobs that an app expects", async () => {
    const { token } = (await landfall.api("POST", "/tokens", { name: "app", scopes: ["expect"] })).body;
    expect((await landfall.api("PATCH", "/sources/nowhere", {})).status).toBe(404);
    expect(
      (await v1("POST", "/jobs", bearer(token), { source: "sume", jobId: "job_1" })).status,
    ).toBeLessThan(300);
    expect(await lastEntry()).toMatchObject({
      action: "token.create",
      actorKind: "token",
      targetName: "app",
    });
  });
});
