import { hash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import sharp from "sharp";
import { beforeEach, expect, test, vi } from "vitest";
import { createApiToken } from "@/lib/auth/api-tokens";
import { replaceLinks } from "@/lib/copying/actions";
import { copying } from "@/lib/copying/work";
import { db } from "@/lib/db/client";
import { filePath, thumbnailKey } from "@/lib/files/link";
import { inUse, type Store } from "@/lib/files/store";
import { useDatabase } from "../support/database";
import { until } from "../support/waiting";
import { doDue } from "../support/work";
import { bytesAt, COPYING, fileOf, restartWith, useFolders, useLinks } from "./support";

useDatabase(COPYING);
const folder = useFolders()();
const { queue, keep } = useLinks();
let store: Store;
beforeEach(async () => {
  store = await restartWith({ LANDFALL_FILES: folder });
});

const DIGITS = "0123456789";
const ETAG = `"${hash("sha256", DIGITS)}"`;
const SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><rect width="8" height="8"/></svg>';
let digits: ReturnType<typeof keep> | undefined;
const headersOf = (reply: Response) => Object.fromEntries(reply.headers);

test.each([
  [{}, 200, DIGITS, null],
  [{ range: "bytes=2-4" }, 206, "234", "bytes 2-4/10"],
  [{ range: "bytes=7-" }, 206, "789", "bytes 7-9/10"],
  [{ range: "bytes=8-500" }, 206, "89", "bytes 8-9/10"],
  [{ range: "bytes=-2" }, 206, "89", "bytes 8-9/10"],
  [{ range: "bytes=-500" }, 200, DIGITS, null],
  [{ range: "bytes=0-1,5-6" }, 200, DIGITS, null],
  [{ range: "bytes=a-b" }, 200, DIGITS, null],
  [{ range: "bytes=10-" }, 416, "", "bytes */10"],
  [{ range: "bytes=2-4", "if-range": ETAG }, 206, "234", "bytes 2-4/10"],
  [{ range: "bytes=2-4", "if-range": '"other"' }, 200, DIGITS, null],
  [{ "if-none-match": ETAG }, 304, "", null],
  [{ "if-none-match": '"other"' }, 200, DIGITS, null],
])("answers %j with %i", async (headers, status, body, range) => {
  digits ??= keep(DIGITS);
  const { url } = await digits;
  const reply = await fetch(url, { headers });
  expect([reply.status, await reply.text(), reply.headers.get("content-range")]).toEqual([
    status,
    body,
    range,
  ]);
  expect((await fetch(url, { method: "HEAD", headers })).status).toBe(status);
});

test("HEAD describes the file, an empty file is served, and no other method is taken", async () => {
  const { url } = await keep(DIGITS);
  expect(headersOf(await fetch(url, { method: "HEAD" }))).toMatchObject({
    etag: ETAG,
    "content-length": "10",
    "content-type": "video/mp4",
    "content-disposition": "inline",
    "accept-ranges": "bytes",
    "cache-control": "private, max-age=86400, immutable",
  });
  expect((await fetch(url, { method: "DELETE" })).status).toBe(405);
  const empty = await fetch((await keep("", "text/plain")).url);
  expect([empty.status, await empty.text()]).toEqual([200, ""]);
});

test.each(["text/html", "image/svg+xml", "application/pdf", "video/x+xml"])(
  "%s is a download",
  async (type) => {
    expect(headersOf(await fetch((await keep(SVG, type)).url))).toMatchObject({
      "content-type": "application/octet-stream",
      "content-disposition": "attachment",
      "x-content-type-options": "nosniff",
      "content-security-policy": expect.stringMatching(/^default-src 'none'.*sandbox/),
    });
  },
);

test("a request waits for a copy that is under way", async () => {
  let download: ServerResponse | undefined;
  const file = await queue((response) => {
    download = response;
    response.write("first ");
  });
  const copied = doDue(copying);
  await until(() => download);
  const waiting = bytesAt(file.url);
  await fetch(`${file.url}-wrong`);
  download!.end("last");
  await copied;
  expect(String(await waiting)).toBe("first last");
});

test("a file that waits for a later try is 503 until then, and a lost one is 410", async () => {
  const file = await keep((response) => response.writeHead(503, { "retry-after": "120" }).end());
  const reply = await fetch(file.url);
  expect([reply.status, reply.headers.get("access-control-allow-origin")]).toEqual([503, "*"]);
  expect(Number(reply.headers.get("retry-after"))).toBeGreaterThan(60);
  await db().file.update({ where: { id: file.id }, data: { state: "failed", dueAt: null } });
  expect((await fetch(file.url)).status).toBe(410);
});

test("an instance with copying off says so, and does not claim to be copying", async () => {
  const { url } = await queue(DIGITS);
  inUse.store = undefined;
  expect((await (await fetch(url)).json()).error.message).toMatch(/LANDFALL_FILES is off/);
});

test("a file that needed the provider's key needs a token too, unless it is media", async () => {
  const [results, video] = [await keep("{}", "application/json"), await keep(DIGITS)];
  await db().$executeRaw`
    UPDATE files SET output = output || '{"needsKey": true}' WHERE id = ANY (${[results.id, video.id]}::uuid[])`;
  const { token } = await createApiToken(
    { name: "app", scopes: ["read"] },
    { name: "test", memberId: null, scopes: ["admin"] },
  );
  expect((await fetch(video.url)).status).toBe(200);
  for (const headers of [{}, { authorization: "Bearer wrong" }, { "if-none-match": "*" }] as HeadersInit[])
    expect((await fetch(results.url, { headers })).status).toBe(401);
  const reply = await fetch(results.url, { headers: { authorization: `Bearer ${token}` } });
  expect([await reply.text(), reply.headers.get("cache-control")]).toEqual(["{}", "private, no-store"]);
  expect(reply.headers.has("access-control-allow-origin")).toBe(false);
});

test("an altered or replaced link is 404", async () => {
  const [{ url, id, jobId }, other] = [await keep(DIGITS), await keep(DIGITS)];
  const altered = [
    url.replace(/.(?=\.mp4)/, (digit) => (digit === "0" ? "1" : "0")),
    url.replace(".mp4", ".html"),
    url.replace(id, other.id),
    url.replace(id, "no-id"),
    url.replace(/[^/]+$/, ""),
    `${url}%00`,
  ];
  for (const link of altered) expect((await fetch(link)).status, link).toBe(404);
  await replaceLinks("sume", jobId);
  expect((await fetch(url)).status).toBe(404);
  expect(String(await bytesAt(new URL(filePath(await fileOf(jobId)), url).href))).toBe(DIGITS);
});

test("a client that sends several requests at once and hangs up leaves no file open", async () => {
  const { port, pathname } = new URL((await keep(randomBytes(16 * 2 ** 20))).url);
  const read = vi.spyOn(store, "read");
  const socket = connect(Number(port), "127.0.0.1");
  socket.write(`GET ${pathname} HTTP/1.1\r\nHost: localhost\r\n\r\n`.repeat(3));
  await once(socket, "readable");
  await fetch(`http://127.0.0.1:${port}${pathname}`, { method: "HEAD" });
  socket.destroy();
  const opened = await Promise.all(read.mock.results.map(({ value }) => value));
  await expect
    .poll(() => opened.map(({ closed }) => closed), { timeout: 30_000 })
    .toSatisfy((all) => all.every(Boolean));
});

const image = () => sharp({ create: { width: 1024, height: 256, channels: 3, background: "teal" } });

test.each(["png", "jpeg", "webp", "gif", "avif"] as const)("a %s image has a thumbnail", async (format) => {
  const { url, key } = await keep(
    await image().toFormat(format, { effort: 1 }).toBuffer(),
    `image/${format}`,
  );
  const thumbnail = await bytesAt(`${url}?thumbnail`);
  expect(await sharp(thumbnail).metadata()).toMatchObject({ format: "webp", width: 512, height: 128 });
  const read = vi.spyOn(store, "read");
  expect(await bytesAt(`${url}?thumbnail`)).toEqual(thumbnail);
  expect(read.mock.calls).toEqual([[thumbnailKey(key)]]);
});

test.each([
  ["an SVG that poses as a PNG", async () => SVG, "image/png"],
  ["an SVG", async () => SVG, "image/svg+xml"],
  ["a broken image", async () => (await image().png().toBuffer()).subarray(0, 200), "image/png"],
  ["a video", async () => DIGITS, "video/mp4"],
])("%s has no thumbnail, and stays kept", async (_, content, type) => {
  const file = await keep(await content(), type);
  expect([(await fetch(`${file.url}?thumbnail`)).status, await file.state()]).toEqual([404, "kept"]);
  expect(existsSync(join(folder, thumbnailKey(file.key)))).toBe(false);
});

test("asking for the thumbnail of a missing image has the image copied again", async () => {
  const file = await keep(await image().png().toBuffer(), "image/png");
  rmSync(join(folder, file.key));
  expect([(await fetch(`${file.url}?thumbnail`)).status, await file.state()]).toEqual([503, "waiting"]);
  await doDue(copying);
  expect((await fetch(`${file.url}?thumbnail`)).status).toBe(200);
});
