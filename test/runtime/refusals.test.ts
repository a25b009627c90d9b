import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { resetSettings } from "@/lib/common/settings";
import { encrypt } from "@/lib/db/encryption";
import { sourceChangeSchema } from "@/lib/sources/schemas";
import { updateSource } from "@/lib/sources/update";
import { build } from "@/scripts/build-steps.js";
import { runCommand } from "../support/command";
import { createDatabase, query, TEST_SECRET_KEY, useDatabase } from "../support/database";

const database = useDatabase();
const folder = mkdtempSync(join(tmpdir(), "landfall-refusals-"));
// Holds a port, and hangs up on whoever connects.
const occupant = createServer((socket) => socket.destroy());
const takenPort = () => String((occupant.address() as any).port);

beforeAll(() =>
  Promise.all([build(["client", "command"]), once(occupant.listen(0, "127.0.0.1"), "listening")]),
);
afterAll(() => {
  occupant.close();
  rmSync(folder, { recursive: true });
});

/** The one line that a failed start prints. */
async function refusal(env: Record<string, string | undefined>, cwd?: string) {
  const defaults = { PORT: "0", LANDFALL_DATA_DIR: folder, LANDFALL_SECRET_KEY: TEST_SECRET_KEY };
  const { code, output } = await runCommand(["start"], { env: { ...defaults, ...env }, cwd });
  expect([code, output]).toEqual([1, expect.stringMatching(/^landfall: .*\n$/)]);
  return output;
}

test.each(["PORT", "LANDFALL_WEBHOOK_PORT"])("a taken %s", async (name) => {
  expect(await refusal({ [name]: takenPort() })).toMatch(
    new RegExp(`${takenPort()} is already in use.* ${name}\\.`),
  );
});

test("an unreachable database, without its password", async () => {
  const line = await refusal({ DATABASE_URL: `postgresql://me:hunter2@127.0.0.1:${takenPort()}/jobs` });
  expect(line).toContain(`Cannot connect to the database at 127.0.0.1:${takenPort()}/jobs`);
  expect(line).not.toContain("hunter2");
});

test("a database that is not UTF-8", async () => {
  const DATABASE_URL = await createDatabase("TEMPLATE template0 ENCODING 'SQL_ASCII' LOCALE 'C'");
  expect(await refusal({ DATABASE_URL })).toContain("has the encoding SQL_ASCII");
});

test("a database that belongs to another user", async () => {
  const url = await createDatabase("TEMPLATE template0");
  await query(url, "CREATE USER guest");
  expect(await refusal({ DATABASE_URL: url.replace("landfall@", "guest@") })).toContain("OWNER TO");
});

test("a database with no key, or the wrong one", async () => {
  const DATABASE_URL = database.url;
  expect(await refusal({ DATABASE_URL, LANDFALL_SECRET_KEY: "" })).toContain(
    "LANDFALL_SECRET_KEY is required",
  );
  expect(await refusal({ DATABASE_URL, LANDFALL_SECRET_KEY: "x".repeat(32) })).toContain(
    "is not the key of this database",
  );
});

test("no Postgres where it was said to be", async () => {
  expect(await refusal({ LANDFALL_POSTGRES_BIN: folder })).toContain(
    "cannot be run from LANDFALL_POSTGRES_BIN",
  );
});

test("a bad value in a .env that was saved on Windows", async () => {
  writeFileSync(
    join(folder, ".env"),
    '\uFEFFSUME_API_URL = "https://api.example.test/v1" # mine\r\nHOST=\r\n',
  );
  expect(await refusal({}, folder)).toMatch(/SUME_API_URL .*without \/v1\.$/m);
});

test("a secret in .env that a # would cut short", async () => {
  writeFileSync(join(folder, ".env"), "SUME_API_KEY='a#b' # fine\nSUME_WEBHOOK_SECRET=hunter2#more\n");
  const line = await refusal({}, folder);
  expect(line).toMatch(/SUME_WEBHOOK_SECRET .*single quotes/);
  expect(line).not.toContain("hunter2");
});

test.each([
  ['"hunter2"', /wrapped in quotes/],
  ["first,'hunter2'", /wrapped in quotes/],
  ["hunter2 # from the dashboard", /comment/],
  ["hunter2\u200B", /invisible character/],
  ["sume_live_hunter2", /API key/],
  [Array.from({ length: 11 }, (_, index) => `hunter2-${index}`).join(), /10 live secrets/],
])("the secret %j, as the API refuses it", async (secrets, cause) => {
  const line = await refusal({ SUME_WEBHOOK_SECRET: secrets });
  expect(line).toMatch(new RegExp(`SUME_WEBHOOK_SECRET.*${cause.source}`));
  expect(line).not.toContain("hunter2");
  await expect(updateSource("sume", { secrets: secrets.split(",") })).rejects.toThrow(cause);
});

test("an API key with its quotes, as the API refuses it", async () => {
  expect(() => sourceChangeSchema.parse({ apiKey: '"sk-or-1"' })).toThrow("wrapped in quotes");
  expect(await refusal({ OPENROUTER_API_KEY: '"sk-or-1"' })).toMatch(
    /OPENROUTER_API_KEY is wrapped in quotes/,
  );
});

test("a key with its quotes, unless the data was set up with it", async () => {
  const LANDFALL_SECRET_KEY = `"${TEST_SECRET_KEY}"`;
  const DATABASE_URL = await createDatabase();
  for (const url of [DATABASE_URL, database.url]) {
    expect(await refusal({ DATABASE_URL: url, LANDFALL_SECRET_KEY })).toContain("KEY is wrapped in quotes");
  }
  vi.stubEnv("LANDFALL_SECRET_KEY", LANDFALL_SECRET_KEY);
  resetSettings();
  await query(DATABASE_URL, "INSERT INTO installation (uid, key_check) VALUES (gen_random_uuid(), $1)", [
    encrypt(""),
  ]);
  vi.unstubAllEnvs();
  resetSettings();
  const env = { DATABASE_URL, LANDFALL_SECRET_KEY };
  expect(await runCommand(["backup", folder], { env })).toMatchObject({ code: 0 });
});

test.each([
  [Buffer.from("\uFEFFPORT=4000\r\n", "utf16le"), "save it as UTF-8"],
  ["LANDFALL_PUBLICURL=https://hooks.example.test", "rename it to LANDFALL_PUBLIC_URL"],
  ["NODE_EXTRA_CA_CERTS=ca.pem", "NODE_EXTRA_CA_CERTS has no effect in .env"],
  ["LANDFALL_ROLE=both\nLANDFALL_ROLE=\n", "LANDFALL_ROLE must be"],
])("a .env that would be ignored: %#", async (content, fix) => {
  writeFileSync(join(folder, ".env"), content);
  expect(await refusal({}, folder)).toContain(fix);
});
