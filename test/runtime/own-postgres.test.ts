import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { TLSSocket } from "node:tls";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { databaseUrlSchema } from "@/lib/common/database-url";
import { connectTo, openPool } from "@/lib/db/connection";
import { prepareOutsideDatabase } from "@/lib/runtime/outside-database";
import { SimulatedApp } from "@/lib/simulators/app";
import { runCommand } from "../support/command";
import { launchLandfall } from "../support/landfall";
import { createDatabase, query, TEST_SECRET_KEY } from "../support/postgres";
import { startPgBouncer } from "../support/proxies";
import { signIn } from "../support/sign-in";
import { SUME_SECRET, sendWebhook } from "../support/signed-webhook";
import { makeCertificate } from "../support/tls";

const folder = mkdtempSync(join(tmpdir(), "landfall-own-postgres-"));
afterAll(() => rmSync(folder, { recursive: true }));

const prepare = (url: string) => prepareOutsideDatabase(databaseUrlSchema.parse(url));
const nameOf = (url: string) => new URL(url).pathname.slice(1);

async function emptyDatabase(defaults: string[] = []) {
  const url = await createDatabase("TEMPLATE template0");
  const statements = defaults.map((setting) => `ALTER DATABASE ${nameOf(url)} SET ${setting}`);
  await query(url, statements.join(";"));
  return url;
}

async function behindPooler(url: string) {
  const pooler = await startPgBouncer(url);
  onTestFinished(pooler.stop);
  return pooler.url;
}

/** Receives, lists, searches, forwards, signs in, backs up and restores. */
async function expectToWork(databaseUrl: string) {
  const app = await SimulatedApp.start();
  onTestFinished(() => app.close());
  const landfall = await launchLandfall({ databaseUrl, env: { SUME_WEBHOOK_SECRET: SUME_SECRET } });
  onTestFinished(landfall.stop);
  app.secret = (await landfall.api("POST", "/destinations", { name: "App", url: app.url })).body.secret;
  const from = new Date();
  const replies = await Promise.all(Array.from({ length: 12 }, () => sendWebhook(landfall.url, "job_kite")));
  expect(replies.map(({ status }) => status)).toEqual(Array(12).fill(200));
  await expect.poll(() => app.accepted, { timeout: 20_000 }).toHaveLength(1);

  // Several at once, so that they take several connections.
  const lists = await Promise.all(
    Array.from({ length: 8 }, () => landfall.api("GET", `/jobs?q=kite&from=${from.toISOString()}`)),
  );
  for (const { body } of lists) {
    expect(body.data).toMatchObject([{ jobId: "job_kite", duplicates: 11 }]);
    expect(Date.parse(body.data[0].createdAt)).toSatisfy((at: number) => at >= +from && at <= Date.now());
  }
  for (const path of ["/overview", "/deliveries", "/jobs/sume/job_kite", "/jobs/histogram", "/audit"]) {
    expect((await landfall.api("GET", path)).status, path).toBe(200);
  }
  expect((await signIn(landfall.url, landfall.admin)).status).toBe(200);
  await landfall.stop();
  expect(landfall.output()).not.toMatch(/"level":"(warn|error)"/);

  const env = { DATABASE_URL: databaseUrl, LANDFALL_SECRET_KEY: TEST_SECRET_KEY };
  for (const command of ["backup", "restore"]) {
    expect(await runCommand([command, "--force", join(folder, "copy")], { env })).toMatchObject({ code: 0 });
  }
}

const schemasWithJobs = async (url: string) =>
  (await query(url, "SELECT schemaname FROM pg_tables WHERE tablename = 'deliveries'")).map(
    (row) => row.schemaname,
  );

describe("a server with defaults of its own", () => {
  const FORMATS = [
    "datestyle = 'SQL, DMY'",
    "timezone = 'Pacific/Chatham'",
    "intervalstyle = sql_standard",
    "standard_conforming_strings = off",
    "bytea_output = escape",
    "extra_float_digits = 0",
    "client_encoding = LATIN1",
  ];
  const MEANINGS = [
    "default_transaction_isolation = serializable",
    "array_nulls = off",
    "transform_null_equals = on",
  ];

  test("works", async () => {
    await expectToWork(await emptyDatabase([...FORMATS, ...MEANINGS]));
  });

  test("works behind PgBouncer", async () => {
    await expectToWork(await behindPooler(await emptyDatabase(FORMATS)));
  });

  test("does not impose its time limits", async () => {
    const limits = ["statement_timeout", "lock_timeout", "idle_session_timeout"];
    const url = await emptyDatabase(limits.map((name) => `${name} = '7s'`));
    const pool = openPool(url, {}, { statementMs: 60_000, lockMs: 0, idleInTransactionMs: 0 });
    onTestFinished(() => pool.end());
    const { rows } = await pool.query("SELECT current_setting(name) FROM unnest($1::text[]) AS name", [
      limits,
    ]);
    expect(rows.map((row) => row.current_setting)).toEqual(["1min", "0", "0"]);
  });

  test("is refused where a pooler cannot carry a setting, with a fix that works", async () => {
    const url = await emptyDatabase(MEANINGS);
    const { message } = await prepare(`${await behindPooler(url)}?schema=Hooks`).catch((error) => error);
    const [, fix] = /behind a pooler.*: run (.*default_transaction_isolation.*), then restart/.exec(message)!;
    await query(url, fix!);
    await prepare(`${await behindPooler(url)}?schema=Hooks`);
  });

  test("is refused if it is read-only", async () => {
    const url = await emptyDatabase(["default_transaction_read_only = on"]);
    await expect(prepare(url)).rejects.toThrow("default_transaction_read_only");
  });
});

describe("schemas", () => {
  test("the one in the URL is used, beside another app's tables of the same names", async () => {
    const url = await emptyDatabase();
    await query(url, "CREATE EXTENSION pg_trgm; CREATE TABLE users (); CREATE TABLE _prisma_migrations ()");
    await expectToWork(`${url}&schema=Web+hooks`);
    expect(await schemasWithJobs(url)).toEqual(["Web hooks"]);
    expect(await query(url, "SELECT FROM pg_tables WHERE schemaname = 'public'")).toHaveLength(2);
    expect(await prepare(url)).toContain("schema=Web+hooks");
  });

  test("the user's own is used, and pg_trgm may be in yet another", async () => {
    const url = await emptyDatabase();
    await query(
      url,
      "CREATE SCHEMA landfall; CREATE SCHEMA extensions; CREATE EXTENSION pg_trgm SCHEMA extensions",
    );
    await expectToWork(await behindPooler(url));
    expect(await schemasWithJobs(url)).toEqual(["landfall"]);
  });

  test("tables that an earlier release put in public are not left behind", async () => {
    const url = await createDatabase();
    await expect(prepare(`${url}&schema=hooks`)).rejects.toThrow("schema public: take schema=hooks out");
    await prepare(`${url}&schema=public`);
  });

  test("missing rights are named, with a fix that works", async () => {
    const url = await emptyDatabase();
    const user = `${nameOf(url)}_user`;
    await query(
      url,
      `CREATE USER ${user}; GRANT CREATE ON DATABASE ${nameOf(url)} TO ${user};
       CREATE SCHEMA extensions; CREATE EXTENSION pg_trgm SCHEMA extensions`,
    );
    const theirs = url.replace("landfall@", `${user}@`);
    const { message } = await prepare(theirs).catch((error) => error);
    await query(url, /run (GRANT .*)\.$/.exec(message)![1]!);
    await expectToWork(theirs);
  });
});

describe("TLS with a private certificate", () => {
  let url: string, certificate: string;
  // Postgres's side of TLS, in front of the test cluster: a request of eight bytes, an S, and then the handshake.
  const front = createServer().unref();

  beforeAll(async () => {
    const { key, cert } = makeCertificate(folder, "DNS:db.example.test");
    certificate = cert;
    const direct = await createDatabase();
    const socketPath = `${new URL(direct).searchParams.get("host")}/.s.PGSQL.5432`;
    front.on("connection", (socket) =>
      socket.once("data", () => {
        socket.write("S");
        const secure = new TLSSocket(socket, {
          isServer: true,
          key: readFileSync(key),
          cert: readFileSync(cert),
        });
        pipeline(secure, connect(socketPath), secure, () => {});
      }),
    );
    await once(front.listen(0, "127.0.0.1"), "listening");
    url = `postgresql://landfall@127.0.0.1:${(front.address() as AddressInfo).port}/${nameOf(direct)}`;
  });
  afterAll(() => void front.close());

  const withMode = (mode: string) => `${url}?sslmode=${mode.replace("FILE", certificate)}`;

  test("sslmode=require works, as in psql", () => expectToWork(withMode("require")));

  test.each(["prefer", "no-verify", "require&sslrootcert=FILE", "verify-ca&sslrootcert=FILE"])(
    "sslmode=%s connects",
    async (mode) => {
      const client = await connectTo(await prepare(withMode(mode)));
      onTestFinished(() => client.end());
      expect((await client.query("SELECT FROM jobs LIMIT 0")).command).toBe("SELECT");
    },
  );

  test.each([
    ["verify-full", "Add sslrootcert=FILE"],
    ["verify-ca", "Add sslrootcert=FILE"],
    ["require&sslrootcert=system", "Add sslrootcert=FILE"],
    ["verify-full&sslrootcert=FILE", "sslmode=verify-ca"],
    ["verify-full&sslrootcert=FILE.gone", "sslrootcert in DATABASE_URL does not exist"],
  ])("sslmode=%s is refused with the fix", async (mode, fix) => {
    await expect(prepare(withMode(mode))).rejects.toThrow(fix);
  });

  test("a server without TLS is named as such", async () => {
    const plain = await behindPooler(await createDatabase());
    await expect(prepare(`${plain}?sslmode=require`)).rejects.toThrow("sslmode=disable");
  });
});
