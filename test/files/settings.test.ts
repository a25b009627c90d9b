import { homedir } from "node:os";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { readEnvFile } from "@/lib/cli/env-file";
import { fileSettings } from "@/lib/common/file-settings";
import { bucketEnvironment, resetSettings, settings } from "@/lib/common/settings";

afterEach(() => vi.unstubAllEnvs());
const SEEDED = { seed: 12, numRuns: 300 };

function given(name: string, value: string) {
  vi.stubEnv(name, value);
  resetSettings();
  return name.startsWith("AWS") ? bucketEnvironment() : settings();
}

test.each([
  ["LANDFALL_FILES", " Off ", { store: null }],
  ["LANDFALL_FILES", "~/my files/", { store: { folder: `${homedir()}/my files` } }],
  ["LANDFALL_FILES", "S3://outputs/", { store: { bucket: "outputs", prefix: "" } }],
  ["LANDFALL_FILES_MAX_SIZE", " ", { maxFileBytes: 5 * 2 ** 30 }],
  ["LANDFALL_FILES_MAX_SIZE", "1073741824", { maxFileBytes: 2 ** 30 }],
  ["LANDFALL_FILES_MIN_FREE", "", { minFree: { bytes: 2 * 2 ** 30, share: 0.05 } }],
  ["LANDFALL_FILES_MIN_FREE", "0", { minFree: { bytes: 0, share: 0 } }],
  ["LANDFALL_FILES_PRIVATE_HOSTS", "http://NAS:80/, ::1;", { privateFileHosts: ["nas:80", "[::1]"] }],
  ["AWS_ENDPOINT_URL", " https://S3.example.test/ ", { AWS_ENDPOINT_URL: "https://s3.example.test" }],
])("reads %s=%j", (name, value, expected) => {
  expect(given(name, value)).toMatchObject(expected);
});

test.each(
  Object.entries({
    LANDFALL_FILES: [
      "on",
      "s3://",
      "s3:/a",
      "s3//a",
      "s3://a/../b",
      "gs://a",
      "$HOME/files",
      "/srv # ours",
      '"/srv"',
    ],
    LANDFALL_FILES_MAX_SIZE: ["0", "500", "1,5GB", "-1GB", "5%"],
    LANDFALL_FILES_MIN_FREE: ["5", "0,5%", "101%", "1GB,2GB"],
    LANDFALL_FILES_PRIVATE_HOSTS: ["*", "10.0.0.0/8", "nas:99999", 'a,"b"'],
    AWS_ENDPOINT_URL: ["localhost:9000", "https://me:secret@s3.example.test"],
    AWS_REGION: ["EU (Ireland)"],
    AWS_SECRET_ACCESS_KEY: ["'secret'"],
  }).flatMap(([name, values]) => values.map((value) => [name, value] as const)),
)("refuses %s=%j by name", (name, value) => {
  expect(() => given(name, value)).toThrow(new RegExp(`${name} (must|is wrapped)`));
});

test("half of a pair of credentials is refused, and so is one that .env would cut short", () => {
  vi.stubEnv("AWS_SECRET_ACCESS_KEY", " ");
  expect(() => given("AWS_ACCESS_KEY_ID", "me")).toThrow(/must be set together/);
  const file = Buffer.from("AWS_SECRET_ACCESS_KEY=abc#def");
  expect(() => readEnvFile(file)).not.toThrow();
  vi.stubEnv("LANDFALL_FILES", "s3://outputs");
  expect(() => readEnvFile(file)).toThrow(/contains #/);
});

test("a size and a share mean the same in any case, spacing and order", () => {
  const units = Object.entries({ B: 1, kB: 1e3, MB: 1e6, G: 1e9, KiB: 2 ** 10, Mi: 2 ** 20, TiB: 2 ** 40 });
  const unit = fc
    .constantFrom(...units)
    .chain(([name, bytes]) => fc.tuple(fc.mixedCase(fc.constant(name)), fc.constant(bytes)));
  const gap = fc.constantFrom("", " ", "\u00a0");
  const property = fc.property(
    fc.integer({ min: 1, max: 999 }),
    unit,
    fc.nat(100),
    gap,
    (amount, [name, each], percent, gap) => {
      const [size, share, bytes] = [amount + gap + name, `${percent}${gap}%`, amount * each];
      expect(fileSettings.LANDFALL_FILES_MAX_SIZE.parse(size)).toBe(bytes);
      for (const text of [`${size},${gap}${share}`, `${share}${gap},${size}`])
        expect(fileSettings.LANDFALL_FILES_MIN_FREE.parse(text)).toEqual({ bytes, share: percent / 100 });
    },
  );
  fc.assert(property, SEEDED);
});

test("a bucket's prefix is the same however many slashes it has", () => {
  const parts = fc.array(fc.stringMatching(/^\w[\w .+-]{0,5}\w$/), { maxLength: 4 });
  const property = fc.property(
    parts,
    fc.constantFrom("/", "//"),
    fc.constantFrom("", "/"),
    (parts, slash, end) => {
      const prefix = parts.map((part) => `${part}/`).join("");
      expect(fileSettings.LANDFALL_FILES.parse(["s3://b", ...parts].join(slash) + end)).toEqual({
        bucket: "b",
        prefix,
      });
    },
  );
  fc.assert(property, SEEDED);
});

test("listed hosts are spelled as a link to them is", () => {
  const host = fc.tuple(
    fc.oneof(
      fc.mixedCase(fc.constant("nas.internal")),
      fc.ipV4(),
      fc.ipV6().map((ip) => `[${ip}]`),
    ),
    fc.constantFrom("", ":80", ":9000"),
  );
  const property = fc.property(
    fc.array(host, { minLength: 1 }),
    fc.constantFrom(",", " , ", " "),
    (hosts, comma) => {
      const read = fileSettings.LANDFALL_FILES_PRIVATE_HOSTS.parse(
        hosts.map((each) => each.join("")).join(comma),
      );
      expect(read).toEqual(hosts.map(([name, port]) => new URL(`http://${name}`).hostname + port));
    },
  );
  fc.assert(property, SEEDED);
});
