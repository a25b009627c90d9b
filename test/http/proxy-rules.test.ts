import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { proxyVariables } from "@/lib/common/proxy-variables";
import { proxySettings, resetSettings, settings } from "@/lib/common/settings";
import { proxyFor } from "@/lib/http/proxy";

// Nothing here opens a connection or looks up a name.

const NAMES: Record<string, string[]> = {
  "api.vendor.test": ["203.0.113.7", "2001:db8::7"],
  "app.lan.test": ["10.0.0.5"],
  "split.test": ["203.0.113.7", "fd12::1"],
  "metadata.test": ["169.254.0.1"],
  "mixed.test": ["203.0.113.7", "fe80::1%eth0"],
};
const lookup = async (name: string) =>
  NAMES[name]?.map((address) => ({ address })) ?? Promise.reject(new Error("ENOTFOUND"));

const PROXIES = { HTTP_PROXY: "http://plain.invalid", HTTPS_PROXY: "http://secure.invalid" };
const wayTo = async (url: string, variables: object = PROXIES) =>
  (await proxyFor(new URL(url), proxyVariables.parse(variables), lookup))?.host ?? "direct";

afterEach(() => {
  vi.unstubAllEnvs();
  resetSettings();
});

test.each([
  ["http://api.vendor.test", "plain.invalid"],
  ["https://api.vendor.test", "secure.invalid"],
  ["https://203.0.113.7", "secure.invalid"],
  ["https://[64:ff9b::203.0.113.7]", "secure.invalid"],
  ["https://known-to-the-proxy.invalid", "secure.invalid"],
])("%s goes through %s", async (url, proxy) => expect(await wayTo(url)).toBe(proxy));

test.each([
  ...["127.0.0.1", "[::1]", "0.0.0.0", "[::]", "172.16.0.1", "192.168.0.1", "100.64.0.1", "[fd12::1]"],
  ...["[::ffff:10.0.0.5]", "localhost", "app.localhost", "app.lan.test", "split.test"],
])("%s bypasses the proxy", async (host) => expect(await wayTo(`https://${host}`)).toBe("direct"));

test("a link-local address is refused, and a name that has one is never left to the proxy", async () => {
  for (const variables of [PROXIES, {}]) {
    for (const host of ["169.254.0.1", "[fe80::1]", "[::ffff:169.254.0.1]"])
      await expect(wayTo(`http://${host}`, variables)).rejects.toThrow("link-local");
  }
  expect([await wayTo("http://metadata.test"), await wayTo("http://mixed.test")]).toEqual([
    "direct",
    "direct",
  ]);
});

test("a name whose lookup hangs is left to the proxy", async () => {
  const hang = () => new Promise<never>(() => {});
  const proxy = await proxyFor(new URL("https://slow.invalid"), proxyVariables.parse(PROXIES), hang);
  expect(proxy?.host).toBe("secure.invalid");
});

test.each([
  ["*", true],
  ["vendor.test", true],
  [".vendor.test", true],
  ["*.vendor.test", true],
  ["<local>;other.test, API.Vendor.test", true],
  ["vendor.test:443", true],
  ["10.0.0.0/8,203.0.113.0/24", true],
  ["2001:db8::/32", true],
  ["vendor.test:8443", false],
  ["dor.test", false],
  ["v2.api.vendor.test", false],
  ["198.51.100.0/24,::1,,", false],
])("NO_PROXY=%s exempts api.vendor.test: %s", async (NO_PROXY, exempt) => {
  expect(await wayTo("https://api.vendor.test", { ...PROXIES, NO_PROXY })).toBe(
    exempt ? "direct" : "secure.invalid",
  );
});

test.each(["2001:db8::7", "[2001:db8::7]", "[2001:db8::7]:80"])(
  "no_proxy=%s exempts that address",
  async (no_proxy) => expect(await wayTo("http://[2001:db8::7]", { ...PROXIES, no_proxy })).toBe("direct"),
);

test("each scheme has its own variable, whose lower-case name wins", async () => {
  expect(await wayTo("https://api.vendor.test", { HTTP_PROXY: "plain.invalid" })).toBe("direct");
  expect(await wayTo("https://api.vendor.test", { ...PROXIES, https_proxy: "lower.invalid:3128" })).toBe(
    "lower.invalid:3128",
  );
});

test.each([
  "socks5://me:hunter2@proxy.invalid:1080",
  "http://me:hunter2@proxy.invalid:port",
  "http://me:12#hunter2@proxy.invalid",
  "http://me:12/hunter2@proxy.invalid",
  "http//me:hunter2@proxy.invalid",
  "http://me:hunter2@proxy.invalid # office",
  '"http://me:hunter2@proxy.invalid"',
])("%s is refused in one line, without its password", (value) => {
  vi.stubEnv("https_proxy", value);
  resetSettings();
  for (const read of [settings, proxySettings]) expect(read).toThrow(/^https_proxy (?!.*hunter2).*$/);
});

test("a password, however it is typed, never changes which host is the proxy", () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1 }), (password) => {
      const read = (text: string) =>
        proxyVariables.safeParse({ HTTP_PROXY: `http://me:${text}@proxy.invalid:3128` }).data?.HTTP_PROXY;
      expect(decodeURIComponent(read(encodeURIComponent(password))!.password)).toBe(password);
      expect([undefined, "proxy.invalid:3128"]).toContain(read(password)?.host);
    }),
    { seed: 1, numRuns: 300 },
  );
});
