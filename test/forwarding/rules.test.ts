import { expect, test } from "vitest";
import { checkUrl } from "@/lib/forwarding/endpoint";
import { allowedAddresses } from "@/lib/http/address-guard";
import { retryAfterSeconds } from "@/lib/http/retry-after";

// These are pure functions: nothing here opens a connection or looks up a name.

test.each([
  "169.254.0.1",
  "169.254.255.254:8080",
  "169.254.0.1.",
  "2851995649",
  "0xa9fe0001",
  "0251.0376.0.1",
  "169.254.1",
  "%31%36%39.254.0.1",
  "１６９。254。0。1",
  "example.test@169.254.0.1",
  "[fe80::1]",
  "[FEBF::1]",
  "[::ffff:169.254.0.1]",
  "[0:0:0:0:0:ffff:a9fe:1]",
  "[::169.254.0.1]",
  "[64:ff9b::a9fe:1]",
  "[2002:a9fe:1::]",
])("%s is refused as link-local", (host) => {
  expect(() => checkUrl(`http://${host}/hook`)).toThrow("link-local");
});

test.each([
  "127.0.0.1",
  "10.0.0.5",
  "192.168.1.2:3000",
  "169.253.0.1",
  "localhost",
  "[::1]",
  "[fd12::1]",
  "[::ffff:10.0.0.5]",
  "169.254.example.test",
])("%s is allowed", (host) => expect(checkUrl(`HTTPS://${host}/hook`).pathname).toBe("/hook"));

test("only a name's other addresses are connected to", () => {
  const found = ["fe80::1%eth0", "169.254.0.1", "::ffff:169.254.0.1", "10.0.0.5"].map((address) => ({
    address,
    family: 0,
  }));
  expect(allowedAddresses(found).map(({ address }) => address)).toEqual(["10.0.0.5"]);
  expect(() => allowedAddresses(found.slice(0, 3))).toThrow("Not sent: link-local");
});

test.each([
  ["app.example.test/hook", "must start with http"],
  ["ftp://app.example.test", "must start with http"],
  ["http://", "not a valid URL"],
  ["http://app.example.test/a\nb", "line breaks"],
  ["http://***@app.example.test/moved", "enter the whole URL"],
])("%j is refused with its cause", (url, cause) => {
  expect(() => checkUrl(url)).toThrow(cause);
});

test.each([
  [" 120 ", 120],
  ["Sat, 02 Jan 2027 08:01:00 GMT", 60],
  ["Sat, 02 Jan 2027 07:00:00 GMT", null],
  ["99999999999999999999", 3590],
  ["soon", null],
  ["-5", null],
  [undefined, null],
])("Retry-After %j is %j seconds", (header, seconds) => {
  expect(retryAfterSeconds(header, Date.parse("2027-01-02T08:00:00Z"))).toBe(seconds);
});
