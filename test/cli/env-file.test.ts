import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readEnvFile } from "@/lib/cli/env-file";
import { refuseMisspelledSettings, SETTING_NAMES } from "@/lib/cli/setting-names";
import { PACKAGE_ROOT } from "@/lib/common/package-root";

const TEMPLATE = readFileSync(join(PACKAGE_ROOT, ".env.example"), "utf8");
const read = (text: string, options?: { isAppsFile: boolean }) => readEnvFile(Buffer.from(text), options);

test("any setting holds, whether it is put above the template or below", () => {
  const layout = fc.record({
    name: fc.constantFrom(...SETTING_NAMES),
    value: fc.stringMatching(/^[\w$é/:=+-][\w$é #/:=+-]{0,20}$/),
    start: fc.constantFrom("", "export ", "  "),
    equals: fc.constantFrom("=", " = "),
    quote: fc.constantFrom("'", '"'),
    end: fc.constantFrom("", " # a note", " "),
    lineEnd: fc.constantFrom("\n", "\r\n", "\r"),
    mark: fc.constantFrom("", "\uFEFF"),
    above: fc.boolean(),
  });
  fc.assert(
    fc.property(layout, ({ name, value, start, equals, quote, end, lineEnd, mark, above }) => {
      const line = `${start}${name}${equals}${quote}${value}${quote}${end}\n`;
      const text = mark + (above ? line + TEMPLATE : TEMPLATE + line).replaceAll("\n", lineEnd);
      expect(Object.entries(read(text)).filter(([, value]) => value)).toEqual([[name, value]]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ["UTF-16", Buffer.from("\uFEFFPORT=4000\n", "utf16le")],
  ["UTF-16 with no byte order mark", Buffer.from("PORT=4000\n", "utf16le")],
  ["UTF-16 appended to UTF-8", Buffer.concat([Buffer.from("HOST=::\n"), Buffer.from("PORT=1", "utf16le")])],
  ["Latin-1", Buffer.from("LANDFALL_ADMIN_PASSWORD=échec et mat\n", "latin1")],
])("%s is refused", (_, bytes) => {
  expect(() => readEnvFile(bytes)).toThrow(/\.env .* as UTF-8/);
});

test.each([
  ["\nset PORT=4000", /^Line 2 .*NAME=value/],
  ["SUME_API_KEY=\nhunter2", /^Line 2 /],
  ["PORT=4000\nPORT=3000", /^PORT on line 2 .* line 1/],
  ['SUME_WEBHOOK_SECRET="hunter2","b"', /^SUME_WEBHOOK_SECRET .*one pair of quotes/],
  ["SUME_WEBHOOK_SECRET='hunter2\nPORT='1'", /^SUME_WEBHOOK_SECRET .*one pair of quotes/],
  ["SUME_WEBHOOK_SECRET=#hunter2", /^SUME_WEBHOOK_SECRET .*single quotes/],
])("%j is refused by its line, without its value", (text, message) => {
  expect(() => read(text)).toThrow(message);
  expect(() => read(text)).not.toThrow(/hunter2/);
});

test("other programs' lines are left alone", () => {
  const theirs = 'PEM="-----BEGIN\nabc\n-----END"\nCOLOUR=a#b\nCOLOUR=c\nPORT=1\nPORT=1\n';
  expect(read(theirs)).toEqual({ PEM: "-----BEGIN\nabc\n-----END", COLOUR: "c", PORT: "1" });
  expect(read("source other.env\nPORT=1", { isAppsFile: true })).toEqual({ PORT: "1" });
  const apps = "DATABASE_URL=postgres://me:a#b@db\nPORT=1\nPORT=2\nOPENROUTER_API_KEY=a#b";
  expect(read(apps, { isAppsFile: true })).toMatchObject({ PORT: "2" });
});

test.each([
  ["LANDFALL_PUBLICURL", "LANDFALL_PUBLIC_URL"],
  ["landfall_public_url", "LANDFALL_PUBLIC_URL"],
  ["LANDFALL_DASHBAORD_URL", "LANDFALL_DASHBOARD_URL"],
  ["LANDFALL_DATABASE_URL", "DATABASE_URL"],
  ["LANDFALL_PORT", "PORT"],
  ["DATABSAE_URL", "DATABASE_URL"],
  ["SUME_WEBHOOK_SECRETS", "SUME_WEBHOOK_SECRET"],
  ["OPEN_ROUTER_API_KEY", "OPENROUTER_API_KEY"],
])("%s is refused as a near miss of %s", (name, meant) => {
  expect(() => refuseMisspelledSettings({ [name]: "1", [meant]: "" })).toThrow(
    `${name} is not a setting: rename it to ${meant}`,
  );
});

test("other unknown names pass", () => {
  const names = [
    "HOME",
    "PGPORT",
    "HOSTS",
    "LANDFALL_HOME",
    "LANDFALL_URL",
    "LANDFALL_SECRET",
    "OPENAI_API_KEY",
  ];
  const environment = {
    ...Object.fromEntries([...SETTING_NAMES, "DATABASE_URL_2"].map((name) => [name, "1"])),
    LANDFALL_PORT: "tcp://10.0.0.1:3000",
    LANDFALL_PUBLICURL: "",
  };
  expect(() => refuseMisspelledSettings(environment)).not.toThrow();
  for (const name of [...names, "LANDFALL_SERVICE_PORT", "LANDFALL_WEBHOOK_SECRET", "DATABASE_USER"]) {
    expect(() => refuseMisspelledSettings({ [name]: "1" })).not.toThrow();
  }
});
