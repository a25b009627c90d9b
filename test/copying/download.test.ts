import { readFile } from "node:fs/promises";
import type { RequestListener } from "node:http";
import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { db } from "@/lib/db/client";
import { storeStatus } from "@/lib/files/status";
import { inUse } from "@/lib/files/store";
import { checkStore } from "@/lib/files/watch-store";
import { pollNow } from "@/lib/polling/poll-now";
import { updateSource } from "@/lib/sources/update";
import { until } from "../support/waiting";
import {
  API_KEY,
  answer,
  copyWhatIsDue,
  fileOf,
  filesOf,
  inSeconds,
  inStore,
  json,
  newSource,
  open,
  openrouterVideo,
  outputsOf,
  pathInStore,
  retryNow,
  send,
  setSetting,
  sha256,
  startHost,
  sumeJob,
  textOf,
  useCopying,
} from "./support";

useCopying();

const CONTENT = "/api/v1/videos/video/content";
const BEARER = `Bearer ${API_KEY}`;
const kept = (content: string | Buffer) => ({ state: "kept", sha256: sha256(content), error: null });
const because = (state: string, words: string) => ({ state, error: expect.stringContaining(words) });
const redirect = (location: string) => answer(302, { location });
const keysSeen = ({ requests }: Awaited<ReturnType<typeof startHost>>) =>
  requests.map(({ url, headers }) => [url, headers.authorization]);

const announced = (body: string) => answer(200, { "content-length": body.length }, body);

const cut =
  (headers = {}): RequestListener =>
  (_, response) =>
    response.writeHead(200, headers).write(Buffer.alloc(2 ** 21), () => response.destroy());

async function copyLinks(...links: (string | object)[]) {
  const source = await newSource();
  await send(source, sumeJob("job", ...links));
  await copyWhatIsDue();
  return { source, files: await filesOf(source, "job") };
}

test("the key follows a redirect within its origin, and never once one has left it", async () => {
  const [api, other] = [await startHost(), await startHost()];
  Object.assign(api.routes, { [CONTENT]: redirect("/moved"), "/moved": redirect(`${other.url}/away`) });
  other.routes["/away"] = redirect(`${api.url}/back`);
  const source = await newSource("openrouter", api);
  await send(source, openrouterVideo("video", { unsigned_urls: [CONTENT] }));
  await copyWhatIsDue();

  expect(await fileOf(source, "video")).toMatchObject(kept("/back"));
  expect(keysSeen(api)).toEqual([
    [CONTENT, BEARER],
    ["/moved", BEARER],
    ["/back", undefined],
  ]);
  expect(keysSeen(other)).toEqual([["/away", undefined]]);
});

test("a keyed link waits for a key, which is sent only to a path that serves results", async () => {
  const api = await startHost();
  const source = await newSource("openrouter", api);
  await updateSource(source.slug, { apiKey: null });
  await send(source, openrouterVideo("video", { unsigned_urls: [CONTENT, "/api/v1/credits"] }));
  await copyWhatIsDue();
  expect(await fileOf(source, "video")).toMatchObject(because("waiting", "needs the API key"));

  await updateSource(source.slug, { apiKey: API_KEY });
  await retryNow();
  expect(await filesOf(source, "video")).toMatchObject([kept(CONTENT), because("failed", "key is not sent")]);
  expect(api.paths()).toEqual([CONTENT]);
});

test.each([
  ["works", 600, undefined, [["/signed", undefined]]],
  [
    "is dead",
    600,
    answer(403),
    [
      ["/signed", undefined],
      [CONTENT, BEARER],
    ],
  ],
  ["has expired", -600, answer(403), [[CONTENT, BEARER]]],
])("OpenRouter's video is one file when its signed link %s", async (_, seconds, route, requests) => {
  const api = await startHost(route && { "/signed": route });
  const source = await newSource("openrouter", api);
  const links = { urls: [`${api.url}/signed`], unsigned_urls: [CONTENT], expires_at: inSeconds(seconds) };
  await send(source, openrouterVideo("video", links));
  await copyWhatIsDue();
  expect(await filesOf(source, "video")).toMatchObject([kept(route ? CONTENT : "/signed")]);
  expect(keysSeen(api)).toEqual(requests);
});

test("an OpenRouter batch's results are kept", async () => {
  const batch = { id: "batch_1", status: "completed", usage: { cost: 1 }, results: [{ text: "A kite" }] };
  const source = await newSource("openrouter", await startHost({ "/api/v1/batches/batch_1": json(batch) }));
  await pollNow({ source, jobId: "batch_1" });
  await copyWhatIsDue();
  const { key } = await fileOf(source, "batch_1");
  expect(key).toMatch(/\.json$/);
  expect(JSON.parse(await readFile(pathInStore(key), "utf8"))).toEqual(batch);
});

test("a link past its expiry is lost at once if its host refuses it, but not for an outage", async () => {
  const { url, routes } = await startHost({ "/gone": answer(404), "/down": answer(503) });
  const source = await newSource("openrouter");
  const urls = [`${url}/gone`, `${url}/down`];
  await send(source, openrouterVideo("video", { urls, expires_at: inSeconds(-600) }));
  await copyWhatIsDue();
  delete routes["/down"];
  await retryNow();
  expect(await filesOf(source, "video")).toMatchObject([
    { ...because("failed", "The link has expired"), retryAt: null },
    kept("/down"),
  ]);
});

test("a file is held to its stated length and checksum, after any gzip", async () => {
  const gzip = { "content-encoding": "gzip" };
  const { url } = await startHost({
    "/announced": announced("kit"),
    "/gzip": answer(200, { ...gzip, "content-length": gzipSync("kite").length }, gzipSync("kite")),
    "/half-gzip": answer(200, gzip, gzipSync("kite").subarray(0, -9)),
    "/part": answer(206, { "content-range": "bytes 0-1/4" }, "ki"),
    "/loop": redirect("/loop"),
  });
  const { source, files } = await copyLinks(
    { url: `${url}/right`, size_bytes: 6, checksum_sha256: sha256("/right").toUpperCase() },
    { url: `${url}/gzip`, size_bytes: 4, checksum_sha256: sha256("kite") },
    { url: `${url}/announced`, size_bytes: 4 },
    { url: `${url}/unannounced`, size_bytes: 4 },
    { url: `${url}/other`, checksum_sha256: sha256("kite") },
    ...["half-gzip", "part", "loop"].map((name) => `${url}/${name}`),
  );
  expect(files).toMatchObject([
    kept("/right"),
    kept("kite"),
    ...["is 3 bytes", "is 12 bytes", "checksum", "broke off", "answered 206", "redirects more"].map((words) =>
      because("waiting", words),
    ),
  ]);
  expect(await inStore(source)).toEqual([files[0]!.key, files[1]!.key].sort());
});

test("a cut connection leaves nothing in the store, and the next try keeps the file", async () => {
  const { url, routes } = await startHost({ "/a": cut({ "content-length": 2 ** 22 }), "/b": cut() });
  const { source, files } = await copyLinks(`${url}/a`, `${url}/b`);
  expect(files).toMatchObject(Array(2).fill(because("waiting", "broke off")));
  expect(await inStore(source)).toEqual([]);

  for (const path of ["/a", "/b"]) delete routes[path];
  await retryNow();
  expect(await Promise.all(files.map(textOf))).toEqual(["/a", "/b"]);
  expect(await inStore(source)).toHaveLength(2);
});

test.each([false, true])(
  "a loopback address is refused unless listed, also after a redirect (with a proxy: %s)",
  async (hasProxy) => {
    const [unlisted, proxy] = [await startHost(), await startHost()];
    const refused = ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"].map(
      (name, index) => `http://${name}:${unlisted.port}/${index}`,
    );
    const listed = await startHost(Object.fromEntries(refused.map((to, at) => [`/${at}`, redirect(to)])));
    setSetting("LANDFALL_FILES_PRIVATE_HOSTS", `127.0.0.1:${listed.port}`);
    if (hasProxy) {
      setSetting("HTTP_PROXY", proxy.url);
      setSetting("no_proxy", "");
    }

    const redirected = refused.map((_, index) => `${listed.url}/${index}`);
    const { files } = await copyLinks(`${listed.url}/own`, ...refused, ...redirected);
    expect(files).toMatchObject([
      kept("/own"),
      ...Array(8).fill({ ...because("failed", "is a private address"), retryAt: null }),
    ]);
    expect([...unlisted.paths(), ...proxy.paths()]).toEqual([]);
  },
);

test("a file over the limit is refused without waiting for its end", async () => {
  setSetting("LANDFALL_FILES_MAX_SIZE", "1KiB");
  const host = await startHost({
    "/fits": announced("x".repeat(1024)),
    "/announced": (_, response) => response.writeHead(200, { "content-length": 1025 }).flushHeaders(),
    "/unannounced": (_, response) => response.write("x".repeat(1025)),
    "/gzip": answer(200, { "content-encoding": "gzip" }, gzipSync("x".repeat(1025))),
  });
  const links = Object.keys(host.routes).map((path) => host.url + path);
  const { source, files } = await copyLinks(...links, { url: `${host.url}/stated`, size_bytes: 1025 });
  expect(files).toMatchObject([
    kept("x".repeat(1024)),
    ...Array(4).fill({ ...because("failed", "LANDFALL_FILES_MAX_SIZE"), retryAt: null }),
  ]);
  expect(host.paths()).not.toContain("/stated");
  expect(await inStore(source)).toEqual([files[0]!.key]);
});

test("a file over the limit is not fetched again by its other link", async () => {
  setSetting("LANDFALL_FILES_MAX_SIZE", "4B");
  const api = await startHost({ [CONTENT]: answer(503) });
  const source = await newSource("openrouter", api);
  await send(source, openrouterVideo("video", { urls: [`${api.url}/signed`], unsigned_urls: [CONTENT] }));
  await copyWhatIsDue();
  expect(await fileOf(source, "video")).toMatchObject(because("failed", "larger than the limit"));
  expect(api.paths()).toEqual(["/signed"]);
});

test("copying stops while the disk has no room, costs no tries, and carries on when it has", async () => {
  setSetting("LANDFALL_FILES_MIN_FREE", "1000B");
  const space = vi.spyOn(inUse.store as Required<NonNullable<typeof inUse.store>>, "space");
  const setFree = (free: number) => {
    space.mockReturnValue({ free, total: 10_000 });
    return checkStore();
  };
  const host = await startHost({ "/large": announced("x".repeat(500)) });
  await setFree(999);
  const { source, files } = await copyLinks(`${host.url}/small`, `${host.url}/large`);
  expect(files).toMatchObject([{ state: "waiting" }, { state: "waiting" }]);
  expect(host.paths()).toEqual([]);
  expect((await storeStatus()).pausedBecause).toContain("LANDFALL_FILES_MIN_FREE");

  await setFree(1499);
  await copyWhatIsDue();
  expect(await filesOf(source, "job")).toMatchObject([kept("/small"), because("waiting", "no room")]);
  expect(await db().file.count({ where: { failures: 0, deadEnds: 0 } })).toBe(2);

  await setFree(1500);
  await retryNow();
  expect(await filesOf(source, "job")).toMatchObject([kept("/small"), kept("x".repeat(500))]);
});

test.each([
  ["/a.mp4", "application/octet-stream", "application/octet-stream", "video/mp4"],
  ["/a", "video/mp4", "text/plain", "video/mp4"],
  ["/a.jpg", undefined, "image/jpg", "image/jpeg"],
  ["/a.png", undefined, "image/webp", "image/webp"],
  ["/a.png", "image/png", "image/svg+xml", "image/svg+xml"],
  ["/a", undefined, "application/zip", "application/zip"],
])("%s, stated as %s and served as %s, is kept as %s", async (path, stated, served, contentType) => {
  const host = await startHost({ [path]: answer(200, { "content-type": served }, "bytes") });
  const source = await newSource();
  await send(source, sumeJob("typed", { url: host.url + path, content_type: stated }));
  await copyWhatIsDue();
  expect(await outputsOf(source, "typed")).toMatchObject([{ contentType, file: { state: "kept" } }]);
});

test.each([
  ["a web page", answer(200, { "content-type": "text/html" }, "<p>This link has expired")],
  ["an empty file", answer(200, { "content-type": "video/mp4" })],
])("%s is not kept as a video, and its link is 503 for as long as it is tried", async (what, reply) => {
  const host = await startHost({ "/a.mp4": reply });
  const source = await newSource();
  await send(source, sumeJob("posing", `${host.url}/a.mp4`));
  await retryNow(4);
  const file = await fileOf(source, "posing");
  expect(file).toMatchObject({ state: "failed", error: `The link gave ${what} in place of the video.` });
  expect([(await open(file)).status, await inStore(source)]).toEqual([503, []]);

  delete host.routes["/a.mp4"];
  await retryNow();
  expect(await textOf(file)).toBe("/a.mp4");
});

test("retries at a host that hangs leave room for a newer file's first try", async () => {
  const [silent, healthy, source] = [await startHost(), await startHost(), await newSource()];
  const paths = Array.from({ length: 120 }, (_, n) => `/${n}`);
  const held: (() => void)[] = [];
  for (const path of paths) silent.routes[path] = (_, response) => held.push(() => response.end("late"));
  await send(source, sumeJob("stuck", ...paths.map((path) => silent.url + path)));
  await db().$executeRaw`UPDATE files SET failures = 1, due_at = now() - interval '1 s', deadline = now()`;
  const copying = copyWhatIsDue();
  await until(() => held.length >= 5);

  await send(source, sumeJob("fresh", `${healthy.url}/a`));
  await until(async () => (await fileOf(source, "fresh")).state === "kept");
  expect(held).toHaveLength(5);
  for (const path of paths) delete silent.routes[path];
  for (const release of held) release();
  await copying;
});
