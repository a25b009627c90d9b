import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { endpointOf } from "@/lib/forwarding/endpoint";
import { post } from "@/lib/forwarding/post";
import { request } from "@/lib/providers/shared/http";
import { build } from "@/scripts/build-steps.js";
import { runCommand } from "../support/command";
import { makeCertificate } from "../support/tls";

const folder = mkdtempSync(join(tmpdir(), "landfall-certificates-"));
const { key, cert } = makeCertificate(folder, "IP:127.0.0.1");
const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, reply) => reply.end());
const url = () => `https://127.0.0.1:${(server.address() as AddressInfo).port}/`;

beforeAll(() =>
  Promise.all([build(["client", "command"]), once(server.listen(0, "127.0.0.1"), "listening")]),
);
afterAll(() => {
  server.close();
  rmSync(folder, { recursive: true });
});

test("a private certificate at an app or a provider is named, with the fix", async () => {
  expect((await post(endpointOf(url()), {}, Buffer.from("{}"))).error).toContain("NODE_EXTRA_CA_CERTS");
  await expect(request("Acme", url(), {}, 20_000)).rejects.toThrow("NODE_EXTRA_CA_CERTS");
});

test("the command names the same fix, which works", async () => {
  const send = (env = {}) => runCommand(["send", url(), "--secret", "s3cret"], { env });
  expect(await send()).toMatchObject({ code: 1, stderr: expect.stringContaining("NODE_EXTRA_CA_CERTS") });
  expect(await send({ NODE_EXTRA_CA_CERTS: cert })).toMatchObject({ code: 0 });
});
