import { homedir } from "node:os";
import fc from "fast-check";
import pg from "pg";
import { afterEach, expect, test, vi } from "vitest";
import { databaseUrlSchema } from "@/lib/common/database-url";
import { dashboardLink, resetSettings, settings, sourceEnvironment, webhookUrl } from "@/lib/common/settings";

function given(env: Record<string, string>) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  resetSettings();
}

afterEach(() => vi.unstubAllEnvs());

test("blank means unset", () => {
  given({ PORT: "", HOST: " ", DATABASE_URL: "", LANDFALL_TRUST_PROXY: "", LANDFALL_WEBHOOK_PORT: "\r" });
  expect(settings()).toMatchObject({
    localUrl: "http://127.0.0.1:3000",
    databaseUrl: undefined,
    webhookPort: undefined,
    trustProxy: false,
  });
});

test.each([
  ["PORT", " 8080\r", { port: 8080 }],
  ["HOST", "[::1]", { host: "::1" }],
  ["LANDFALL_TRUST_PROXY", "Yes", { trustProxy: true }],
  ["LANDFALL_TRUST_PROXY", "FALSE", { trustProxy: false }],
  ["LANDFALL_TRUST_PROXY", "0", { trustProxy: false }],
  ["LANDFALL_ROLE", "Worker", { role: "worker" }],
  ["LANDFALL_DATA_DIR", "~/data/", { dataDir: `${homedir()}/data` }],
  ["LANDFALL_PUBLIC_URL", "HTTPS://Hooks.Example.test:443/", { publicUrl: "https://hooks.example.test" }],
  ["LANDFALL_ADMIN_EMAIL", " Admin@Example.test ", { adminEmail: "admin@example.test" }],
  ["DATABASE_URL", "postgres://me@/db?host=/run", { databaseUrl: "postgres://me@/db?host=/run" }],
])("reads %s=%j", (name, value, expected) => {
  given({ [name]: value });
  expect(settings()).toMatchObject(expected);
});

test.each([
  ["PORT", "3,000", /whole number/],
  ["PORT", "70000", /whole number/],
  ["HOST", "http://localhost", /no scheme or port/],
  ["LANDFALL_TRUST_PROXY", "maybe", /true or false/],
  ["LANDFALL_PUBLIC_URL", "hooks.example.test", /must start with http/],
  ["LANDFALL_PUBLIC_URL", "https://example.test/api/webhooks", /without \/api\/webhooks/],
  ["DATABASE_URL", "postgres://db.example.test/db?sslmode=required", /unknown sslmode/],
  ["DATABASE_URL", '"postgres://db.example.test/db"', /wrapped in quotes/],
  ["LANDFALL_DATA_DIR", "'/srv/landfall'", /wrapped in quotes/],
  ["LANDFALL_ADMIN_PASSWORD", '"a long enough password"', /wrapped in quotes/],
  ["LANDFALL_API_TOKEN", `"${"t".repeat(32)}"`, /wrapped in quotes/],
  ["LANDFALL_ROLE", "both", /all, web, worker/],
  ["DATABASE_URL", "mysql://localhost/db", /postgresql:\/\//],
])("refuses %s=%j by name", (name, value, cause) => {
  given({ [name]: value });
  expect(settings).toThrow(new RegExp(`^${name} .*${cause.source}`));
});

const passwordRead = (typed: string) =>
  new pg.Client(databaseUrlSchema.parse(`postgresql://me:${typed}@db.example.test/db?host=%2Frun`)).password;

test.each([
  ["100%", "100%"],
  ["50%off", "50%off"],
  ["p%ab12", "p%ab12"],
  ["a%80%", "a%80%"],
  ["a%2Fb% c", "a/b% c"],
])("the database password %s is read as %s", (typed, meant) => {
  expect(passwordRead(typed)).toBe(meant);
});

test("an encoded database password is read exactly, and a URL can be read twice", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme", minLength: 1 }), (password) => {
      expect(passwordRead(encodeURIComponent(password))).toBe(password);
      const url = databaseUrlSchema.safeParse(`postgres://me:${password}@host/db?sslmode=require`).data;
      if (url) expect(databaseUrlSchema.parse(url)).toBe(url);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a refusal does not repeat a secret", () => {
  given({ LANDFALL_SECRET_KEY: "hunter2", DATABASE_URL: "postgresql://me:hunter2#@localhost/db" });
  expect(settings).toThrow(/DATABASE_URL .*percent-encode.*LANDFALL_SECRET_KEY .*32 or more/);
  expect(settings).not.toThrow(/hunter2/);
});

test("a source's variables hold several secrets, and an origin", () => {
  given({ ACME_WEBHOOK_SECRET: " new , old,,new\n", ACME_API_URL: "https://api.example.test/" });
  expect(sourceEnvironment("ACME")).toEqual({ secrets: ["new", "old"], apiUrl: "https://api.example.test" });
  given({ ACME_API_URL: "https://api.example.test/v1" });
  expect(() => sourceEnvironment("ACME")).toThrow(/^ACME_API_URL .*without \/v1/);
});

test("links avoid a public URL that leads to the webhook-only port", () => {
  given({ HOST: "0.0.0.0", PORT: "3000", LANDFALL_PUBLIC_URL: "https://hooks.example.test" });
  expect(dashboardLink("/jobs")).toBe("https://hooks.example.test/jobs");
  given({ LANDFALL_WEBHOOK_PORT: "3001" });
  expect(dashboardLink("/jobs")).toBe("http://127.0.0.1:3000/jobs");
  expect(webhookUrl("sume")).toBe("https://hooks.example.test/api/webhooks/sume");
});
