import { expect, test } from "vitest";
import { vouchForClient } from "@/lib/runtime/client-address";

const claims = () => ({
  host: "localhost",
  "x-landfall-client-address": "192.0.2.1",
  "x-forwarded-for": "192.0.2.1, 198.51.100.7",
  "x-forwarded-proto": "https",
  "x-real-ip": "192.0.2.1",
});

test("without a trusted proxy, the socket's address replaces every claim", () => {
  const headers = claims();
  vouchForClient(headers, "127.0.0.1", false);
  expect(headers).toEqual({ host: "localhost", "x-landfall-client-address": "127.0.0.1" });
});

test("behind a trusted proxy, only the entry that the proxy added counts", () => {
  const headers = claims();
  vouchForClient(headers, "127.0.0.1", true);
  expect(headers).toMatchObject({
    "x-landfall-client-address": "198.51.100.7",
    "x-forwarded-proto": "https",
  });
});

test("a forwarded-for that is no address is ignored", () => {
  const headers = { ...claims(), "x-forwarded-for": "unknown" };
  vouchForClient(headers, "127.0.0.1", true);
  expect(headers["x-landfall-client-address"]).toBe("127.0.0.1");
});
