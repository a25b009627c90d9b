import "./no-lookups.mjs";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { endpointOf } from "@/lib/forwarding/endpoint";
import { post } from "@/lib/forwarding/post";
import { openStream } from "@/lib/http/client";
import { request } from "@/lib/providers/shared/http";
import { listenOnLoopback } from "@/lib/simulators/loopback";
import { build } from "@/scripts/build-steps.js";
import { runCommand } from "../support/command";
import { makeCertificate } from "../support/tls";

const folder = mkdtempSync(join(tmpdir(), "landfall-proxy-"));
const { key, cert } = makeCertificate(folder, "DNS:secure.invalid");
const behindTunnel = createTlsServer(
  { key: readFileSync(key), cert: readFileSync(cert) },
  ({ headers }, reply) => reply.end(`${headers.host} saw ${headers["proxy-authorization"] ?? "no password"}`),
);

/** The stand-in connects nowhere: it answers plain requests itself, and hands tunnels to the TLS server. */
const asked: string[] = [];
function admits({ method, url, headers }: IncomingMessage): boolean {
  asked.push(`${method} ${url}`);
  return headers["proxy-authorization"] === `Basic ${btoa("me:p@ss/word")}`;
}
const proxy = createServer((arrived, reply) =>
  reply.writeHead(admits(arrived) ? 200 : 407).end('{"via":"proxy"}'),
);
proxy.on("connect", (arrived, socket) => {
  if (!admits(arrived)) return socket.end("HTTP/1.1 407 Who is it\r\n\r\n");
  socket.write("HTTP/1.1 200 OK\r\n\r\n");
  behindTunnel.emit("connection", socket);
});
const proxyUrl = (password = "p%40ss%2Fword") =>
  `http://me:${password}@127.0.0.1:${(proxy.address() as AddressInfo).port}`;

// The way to an origin is remembered, so each test has names of its own.
function useProxy(url: string) {
  for (const name of ["HTTP_PROXY", "https_proxy"]) vi.stubEnv(name, url);
  vi.stubEnv("no_proxy", "");
}
const forward = (url: string) => post(endpointOf(url), {}, Buffer.from("{}"));

beforeAll(() => Promise.all([build(["client", "command"]), once(proxy.listen(0, "127.0.0.1"), "listening")]));
beforeEach(() => {
  asked.length = 0;
  useProxy(proxyUrl());
});
afterAll(() => {
  proxy.close();
  rmSync(folder, { recursive: true });
});

test("forwards, providers' calls and downloads reach a name that only the proxy knows", async () => {
  expect(await forward("http://app.invalid/hook?a=1")).toMatchObject({ status: 200, error: null });
  expect((await request("Acme", "http://api.invalid:8080/jobs", {}, 20_000)).json).toEqual({ via: "proxy" });
  const { signal } = new AbortController();
  const file = await openStream(new URL("http://files.invalid/1"), {
    headers: {},
    timeoutMs: 20_000,
    signal,
  });
  expect(await file.body.json()).toEqual({ via: "proxy" });
  expect(asked).toEqual([
    "POST http://app.invalid/hook?a=1",
    "GET http://api.invalid:8080/jobs",
    "GET http://files.invalid/1",
  ]);
});

test("loopback is reached directly, by its address or by a name", async () => {
  const app = await listenOnLoopback((_, reply) => void reply.end("direct"));
  onTestFinished(() => app.close());
  for (const host of ["127.0.0.1", "loopback.test"])
    expect(await forward(`http://${host}:${app.port}/`)).toMatchObject({ reply: "direct" });
  expect(asked).toEqual([]);
});

test("a name in NO_PROXY is not given to the proxy", async () => {
  vi.stubEnv("NO_PROXY", "exempt.invalid");
  expect(await forward("http://exempt.invalid/")).toMatchObject({ error: "The host name was not found" });
  expect(asked).toEqual([]);
});

test("a proxy that refuses or is down is named as the cause", async () => {
  useProxy(proxyUrl("wrong"));
  for (const scheme of ["http", "https"])
    expect(await forward(`${scheme}://refused.invalid/`)).toMatchObject({
      status: null,
      error: "The proxy answered 407",
    });

  const gone = await listenOnLoopback(() => {});
  await gone.close();
  useProxy(gone.url);
  await expect(request("Acme", "https://down.invalid/", {}, 20_000)).rejects.toThrow(
    "Acme could not be reached. Connection refused (through the proxy).",
  );
});

test("the command takes its proxy from .env, and checks the certificate inside the tunnel", async () => {
  writeFileSync(join(folder, ".env"), `https_proxy=${proxyUrl()}\n`);
  const NODE_OPTIONS = `--import=${new URL("no-lookups.mjs", import.meta.url)}`;
  const send = (env = {}) =>
    runCommand(["send", "https://secure.invalid/", "--secret", "s3cret"], {
      cwd: folder,
      env: { NODE_OPTIONS, ...env },
    });
  expect(await send()).toMatchObject({ code: 1, stderr: expect.stringContaining("NODE_EXTRA_CA_CERTS") });
  expect(await send({ NODE_EXTRA_CA_CERTS: cert })).toMatchObject({
    code: 0,
    stdout: "200 secure.invalid saw no password\n",
  });
  expect(asked).toEqual(["CONNECT secure.invalid:443", "CONNECT secure.invalid:443"]);
});

test.each([["start"], ["listen", "--forward-to", "http://127.0.0.1:1"]])(
  "a bad value stops %s with one line",
  async (...args) => {
    const env = { HTTPS_PROXY: "socks5://me:hunter2@127.0.0.1:1", LANDFALL_DATA_DIR: folder, PORT: "0" };
    expect(await runCommand(args, { env })).toMatchObject({
      code: 1,
      output: expect.stringMatching(/^landfall: HTTPS_PROXY must (?!.*hunter2).*\n$/),
    });
  },
);
