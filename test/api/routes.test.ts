import { once } from "node:events";
import { readdirSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { PACKAGE_ROOT } from "@/lib/common/package-root";
import { SimulatedApp } from "@/lib/simulators/app";
import { fetchApiDocument } from "../support/api-document";
import { type Landfall, launchLandfall } from "../support/landfall";
import { query } from "../support/postgres";
import { addMember, call } from "../support/sign-in";
import { SUME_SECRET, sendWebhook } from "../support/signed-webhook";

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];
const OPEN_PAGES = ["/invite", "/setup", "/sign-in"];
const OPEN_ROUTES = ["/api/health", "/api/health/live", "/api/webhooks/{source}"];

/** Every page or route in app/, with its parameters in braces. */
function found(name: string): string[] {
  return readdirSync(join(PACKAGE_ROOT, "app"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.split("/").at(-1)!.startsWith(`${name}.`))
    .map((file) => `/${file}`.replace(/\/\([^)]+\)|\/[^/]+$/g, "").replace(/\[(\w+)\]/g, "{$1}") || "/")
    .sort();
}
const pages = found("page");
const routes = found("route");
const apiRoutes = routes.filter((route) => route.startsWith("/api/v1/"));

let landfall: Landfall;
let api: Awaited<ReturnType<typeof fetchApiDocument>>;
beforeAll(async () => {
  landfall = await launchLandfall({ env: { SUME_WEBHOOK_SECRET: SUME_SECRET } });
  api = await fetchApiDocument(landfall.url, landfall.token);
});
afterAll(() => landfall.stop());

const urlOf = (path: string, value = "sume") => landfall.url + path.replace(/\{\w+\}/g, value);
const operations = () =>
  apiRoutes.flatMap((path) =>
    Object.entries<any>(api.document.paths[path]).map(([method, operation]) => ({
      method: method.toUpperCase(),
      path,
      ...operation,
    })),
  );
const tokenWith = async (scope: string) => ({
  authorization: `Bearer ${(await landfall.api("POST", "/tokens", { name: scope, scopes: [scope] })).body.token}`,
});

describe("a stranger, even on loopback", () => {
  let strangers: Record<string, string>[];
  beforeAll(async () => {
    const { headers } = await addMember(landfall, "signed-out@example.test", "admin");
    await call(urlOf("/api/auth/sign-out"), "POST", headers);
    strangers = [
      { ...headers, "x-landfall-pass": crypto.randomUUID() },
      { authorization: "Bearer lf_unknown" },
      { cookie: headers.cookie.replace(/=.*/, "=%00.%zz") },
    ];
  });

  /** Every method with no credentials, and `methods` with each kind of false ones. */
  const attempts = (methods: string[]) => [
    ...METHODS.map((method) => ({ method, headers: {} })),
    ...methods.flatMap((method) => strangers.map((headers) => ({ method, headers }))),
  ];

  test("is sent from every page to sign in", async () => {
    expect(pages).toEqual(expect.arrayContaining([...OPEN_PAGES, "/", "/jobs/{source}/{jobId}"]));
    // This is how the browser's router asks for a page, which can leave layouts out.
    const asRouter = { method: "GET", headers: { ...strangers[0], rsc: "1" } };
    for (const page of pages.filter((page) => !OPEN_PAGES.includes(page))) {
      for (const { method, headers } of [...attempts(["GET"]), asRouter]) {
        const reply = await call(urlOf(page, "a.png"), method, headers);
        expect([reply.status, reply.headers.get("location")?.split("?")[0]], `${method} ${page}`).toEqual([
          303,
          "/sign-in",
        ]);
      }
    }
  });

  test("cannot reach a page by a path that starts like an open one, or make Next read a body", async () => {
    for (const path of ["/api/../jobs", "/_next/%2e%2e/jobs", "/sign-in/../jobs", "/api/..\\jobs"]) {
      // fetch would tidy the path first.
      const [reply] = await once(get(landfall.url, { path }), "response");
      expect([path, reply.resume().statusCode, reply.headers.location]).toEqual([
        path,
        303,
        "/sign-in?next=%2Fjobs",
      ]);
    }
    const { status, headers } = await call(urlOf("/sign-in"), "POST", {}, { padding: "x".repeat(100_000) });
    expect([status, headers.get("allow")]).toEqual([405, "GET, HEAD"]);
  });

  test("is refused by every method of every API route, each of which is in the OpenAPI document", async () => {
    for (const route of apiRoutes) {
      const documented = Object.keys(api.document.paths[route]).map((method) => method.toUpperCase());
      await Promise.all(
        attempts(documented).map(async ({ method, headers }) => {
          const expected = documented.includes(method.replace("HEAD", "GET")) ? 401 : 405;
          expect((await call(urlOf(route), method, headers)).status, `${method} ${route}`).toBe(expected);
        }),
      );
    }
  });

  test("gets neither a session nor any data from the other routes", async () => {
    const others = routes.filter((route) => !apiRoutes.includes(route) && !OPEN_ROUTES.includes(route));
    expect(others.filter((route) => !route.startsWith("/api/auth/"))).toEqual([
      "/api/[...unknown]",
      "/api/mcp",
    ]);
    for (const route of others) {
      for (const method of METHODS) {
        const { status, cookie } = await call(urlOf(route), method);
        expect([route, method, status >= 300 && status < 500, cookie]).toEqual([route, method, true, ""]);
      }
    }
  });
});

/** Written out, so that a route's own word is not taken for it. Any other GET needs read, and any other change admin. */
const NEEDS: Record<string, string[]> = {
  expect: ["POST /jobs"],
  operate: [
    "POST /bulk/{id}/cancel",
    "POST /deliveries/recovery",
    "POST /deliveries/{id}/recover",
    "POST /destinations/{id}/forwards/{forwardId}/resend",
    "POST /destinations/{id}/resend-dead",
    "POST /jobs/bulk",
    "POST /jobs/bulk/preview",
    "POST /jobs/{source}/{jobId}/files/copy",
    "POST /jobs/{source}/{jobId}/poll",
    "DELETE /jobs/{source}/{jobId}/poll",
    "POST /jobs/{source}/{jobId}/redeliver",
    "POST /jobs/{source}/{jobId}/resend",
    "POST /overview/attention/{id}/dismiss",
    "POST /sources/{slug}/missed-jobs/dismiss",
    "POST /sources/{slug}/missed-jobs/import",
    "POST /sources/{slug}/missed-searches",
    "DELETE /sources/{slug}/missed-searches",
  ],
  admin: ["GET /audit", "GET /invitations", "GET /members", "GET /tokens"],
};

test.each([
  ["member", "admin", ["read", "expect", "operate", "admin"]],
  ["member", "operator", ["read", "expect", "operate"]],
  ["member", "viewer", ["read"]],
  ["token", "admin", ["read", "expect", "operate", "admin"]],
  ["token", "operate", ["read", "operate"]],
  ["token", "expect", ["expect"]],
  ["token", "read", ["read"]],
])("a %s with %s may call what needs %j, and nothing else", async (kind, name, may) => {
  const headers =
    kind === "token" ? await tokenWith(name) : (await addMember(landfall, `${name}@team.test`, name)).headers;
  const expected: Record<string, string> = {};
  const answered: Record<string, string> = {};
  for (const { method, path } of operations()) {
    const operation = `${method} ${path.replace("/api/v1", "")}`;
    const listed = Object.keys(NEEDS).find((scope) => NEEDS[scope]!.includes(operation));
    expected[operation] = may.includes(listed ?? (method === "GET" ? "read" : "admin")) ? "let in" : "403";
    // It names nothing that exists and has no valid body, so whoever is let in changes nothing.
    const { status } = await call(
      urlOf(path, "nothing"),
      method,
      headers,
      method === "GET" ? undefined : false,
    );
    answered[operation] = [200, 400, 404].includes(status) ? "let in" : String(status);
  }
  expect(answered).toEqual(expected);
});

test("an operator can start other bulk work, but no erasure", async () => {
  const operator = await tokenWith("operate");
  const start = (action: string) =>
    call(urlOf("/api/v1/jobs/bulk"), "POST", operator, { action, filter: { model: "none" } });
  expect([(await start("resend")).status, (await start(" Erase")).status]).toEqual([202, 403]);
});

test("an id that is not one of ours is never a server error", async () => {
  for (const { method, path } of operations().filter(({ path }) => path.includes("{"))) {
    for (const id of ["99999999999999999999", "%00", "01900000-0000-7000-8000-000000000000"]) {
      const { status } = await landfall.api(method, path.replace(/\{\w+\}/g, id));
      expect([400, 404], `${method} ${path} ${id}`).toContain(status);
    }
  }
});

test("a wrong method, an unknown route and a broken path each get the error shape", async () => {
  for (const [method, path, status, message] of [
    ["DELETE", "/api/v1/jobs", 405, "does not take DELETE"],
    ["GET", "/api/webhooks/sume", 405, "sent with POST"],
    ["GET", "/api/v1/nothing", 404, "no such route"],
    ["GET", "/api/v1/jobs/sume/100%", 400, "percent-encoded"],
  ] as const) {
    expect(await call(landfall.url + path, method), path).toMatchObject({
      status,
      body: { error: { code: expect.any(String), message: expect.stringContaining(message) } },
    });
  }
});

describe("the OpenAPI document", () => {
  test("has every route, with its path parameters and an id of its own", () => {
    expect(Object.keys(api.document.paths).sort()).toEqual([...apiRoutes, ...OPEN_ROUTES, "/api/mcp"].sort());
    for (const { path, parameters, responses } of operations()) {
      const inPath = parameters
        .filter((parameter: any) => parameter.in === "path")
        .map(({ name }: any) => `{${name}}`);
      expect(inPath, path).toEqual(path.match(/\{\w+\}/g) ?? []);
      expect(
        Object.keys(responses).some((status) => status.startsWith("2")),
        path,
      ).toBe(true);
    }
    expect(new Set(operations().map(({ operationId }) => operationId)).size).toBe(operations().length);
  });

  // The shared client holds every other test's replies to the document too.
  test("holds for real webhooks, forwards and reads", async () => {
    const app = await SimulatedApp.start();
    const destination = (await landfall.api("POST", "/destinations", { name: "app", url: app.url })).body;
    app.secret = destination.secret;
    for (const jobId of ["job_documented", "job_documented"]) {
      const { status, ...answer } = await sendWebhook(landfall.url, jobId);
      api.checkReply("POST", "/api/webhooks/sume", status, answer);
    }
    expect((await landfall.api("POST", "/api/webhooks/sume", {})).status).toBe(401);
    await expect.poll(() => app.accepted.length, { timeout: 20_000 }).toBe(1);
    api.checkForward(app.accepted[0]!.json);
    await app.close();

    const needsNothing = ({ method, parameters }: any) =>
      method === "GET" && !parameters.some(({ required }: any) => required);
    const reads = operations()
      .filter(needsNothing)
      .map(({ path }) => path);
    for (const path of [...reads, "/api/health", "/api/health/live", "/jobs/sume/job_documented"]) {
      expect((await landfall.api("GET", path)).status, path).toBe(200);
    }
  });

  test("does not hold for a reply with a field missing or added", () => {
    const actor = { name: "x", memberId: null, scopes: [] };
    api.checkReply("GET", "/api/v1/me", 200, actor);
    expect(() => api.checkReply("GET", "/api/v1/me", 200, { ...actor, name: undefined })).toThrow(/differs/);
    expect(() => api.checkReply("GET", "/api/v1/me", 200, { ...actor, secret: "x" })).toThrow(/differs/);
  });
});

test("metrics tell of verdicts, queues, the last delivery and overdue jobs", async () => {
  const { id } = (
    await landfall.api("POST", "/destinations", { name: 'a "paused" app', url: landfall.url, paused: true })
  ).body;
  const before = Date.now() / 1000;
  await sendWebhook(landfall.url, "job_measured");
  await query(
    landfall.databaseUrl,
    "UPDATE forwards SET queued_at = now() - interval '1 hour' WHERE destination_id = $1",
    [id],
  );
  await query(
    landfall.databaseUrl,
    `INSERT INTO polls (source_id, job_id, reason, overdue_at) SELECT id, 'job_late', 'expected', now() FROM sources WHERE slug = 'sume'`,
  );

  const { body } = await call(urlOf("/api/v1/metrics"), "GET", await tokenWith("read"));
  const values = Object.fromEntries(
    [...body.matchAll(/^landfall_(.+) (\S+)$/gm)].map(([, name, value]) => [name, Number(value)]),
  );
  expect(values).toMatchObject({
    database_up: 1,
    'ingest_queue_depth{queue="arrivals"}': 0,
    [`forward_queue_depth{destination_id="${id}",destination="a \\"paused\\" app",state="pending"}`]: 1,
    'overdue_jobs{source="sume"}': 1,
    'overdue_jobs{source="openrouter"}': 0,
  });
  expect(values['deliveries_total{source="sume",verdict="accepted"}']).toBeGreaterThan(0);
  expect(values.acknowledgement_seconds_count).toBeGreaterThan(0);
  expect(values.oldest_waiting_forward_seconds).toBeGreaterThan(3599);
  expect(values['last_accepted_timestamp_seconds{source="sume"}']).toBeGreaterThanOrEqual(before);
  expect(values['last_accepted_timestamp_seconds{source="openrouter"}']).toBeUndefined();
});
