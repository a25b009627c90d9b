import { execFile } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { S3 } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { checkFiles } from "@/lib/cli/check-files";
import { PACKAGE_ROOT } from "@/lib/common/package-root";
import { copying } from "@/lib/copying/work";
import { db } from "@/lib/db/client";
import { filePath } from "@/lib/files/link";
import { storeStatus } from "@/lib/files/status";
import { inUse, type Store } from "@/lib/files/store";
import { checkStore } from "@/lib/files/watch-store";
import { providers } from "@/lib/providers/registry";
import { listenOnLoopback } from "@/lib/simulators/loopback";
import { useDatabase } from "../support/database";
import { launchLandfall } from "../support/landfall";
import { type Minio, startMinio } from "../support/minio";
import { pathOf } from "../support/programs";
import { startDocumentedNginx } from "../support/proxies";
import { signIn } from "../support/sign-in";
import { until } from "../support/waiting";
import { doDue } from "../support/work";
import { bytesAt, COPYING, fileOf, forgetFiles, restartWith, toldBy, useFolders, useLinks } from "./support";

const database = useDatabase(COPYING);
const newFolder = useFolders();
const { finished, keep } = useLinks();
const run = promisify(execFile);

let minio: Minio;
let s3: S3;
beforeAll(async () => {
  minio = await startMinio();
  await restartWith({ ...minio.env, LANDFALL_FILES: newBucket() });
  s3 = new S3({ forcePathStyle: true });
});
afterAll(() => minio?.stop());
beforeEach(async () => void (await forgetFiles()));

const newBucket = () => `s3://${minio.bucket}/${randomUUID()}`;
/** More than two of a bucket's parts. */
const LARGE = randomBytes(11 * 2 ** 20);
const KEY = "sume/2027-01-02/a.mp4";

async function* failingAfter(part: Buffer, error: Promise<Error>) {
  yield part;
  throw await error;
}

describe.each([
  {
    kind: "folder",
    location: () => join(newFolder(), "my files é"),
    unfinished: async ({ name }: Store) =>
      readdirSync(name, { recursive: true, encoding: "utf8" }).filter((path) => /incoming-.*\//.test(path)),
  },
  {
    kind: "bucket",
    location: () => `${newBucket()}//my files+é&=%20/`,
    unfinished: async ({ name }: Store) =>
      ((await s3.listMultipartUploads({ Bucket: minio.bucket })).Uploads ?? []).filter(({ Key }) =>
        `s3://${minio.bucket}/${Key}`.startsWith(name),
      ),
  },
])("a $kind", ({ location, unfinished }) => {
  let store: Store;
  beforeEach(async () => {
    store = await restartWith({ ...minio.env, LANDFALL_FILES: location() });
  });
  const read = async (...wanted: Parameters<Store["read"]>) => {
    const body = await store.read(...wanted);
    return body && buffer(body);
  };

  test.each([0, 1000, LARGE.length])("gives back %i bytes, until they are removed", async (bytes) => {
    const content = LARGE.subarray(0, bytes);
    await store.write(KEY, [content.subarray(0, 7), content.subarray(7)], "video/mp4");
    expect((await read(KEY, { bytes }))?.equals(content)).toBe(true);
    expect(await store.size(KEY)).toBe(bytes);
    await store.remove(KEY);
    await store.remove(KEY);
    expect([await read(KEY), await store.size(KEY), await unfinished(store)]).toEqual([null, null, []]);
  });

  test("reads ranges, and only from a whole of the right size", async () => {
    await store.write(KEY, [Buffer.from("0123456789")], "video/mp4");
    expect(String(await read(KEY, { range: { start: 2, end: 4 }, bytes: 10 }))).toBe("234");
    expect(String(await read(KEY, { range: { start: 9, end: 9 } }))).toBe("9");
    for (const range of [undefined, { start: 2, end: 4 }, { start: 15, end: 19 }])
      expect(await read(KEY, { range, bytes: 20 })).toBeNull();
  });

  test.each([10, LARGE.length])("is as it was when a body throws after %i bytes", async (bytes) => {
    const error = new Error("The checksum is wrong.");
    await store.write(KEY, [Buffer.from("earlier")], "video/mp4");
    const body = failingAfter(LARGE.subarray(0, bytes), Promise.resolve(error));
    await expect(store.write(KEY, body, "video/mp4")).rejects.toBe(error);
    expect([String(await read(KEY)), await unfinished(store)]).toEqual(["earlier", []]);
  });

  test("clears one source's abandoned writes, and not another's", async () => {
    let end!: (error: Error) => void;
    const ended = new Promise<Error>((resolve) => (end = resolve));
    const writes = Promise.allSettled(
      [KEY, "sume-2/2027-01-02/b.mp4"].map((key) =>
        store.write(key, failingAfter(LARGE, ended), "video/mp4"),
      ),
    );
    await until(async () => (await unfinished(store)).length === 2);
    await store.clearUnfinished("sume");
    expect((await unfinished(store)).map((left) => JSON.stringify(left))).toEqual([
      expect.stringContaining("sume-2/"),
    ]);
    end(new Error("Abandoned."));
    await writes;
    expect(await store.size(KEY)).toBeNull();
  });

  test.each(["deleted", "cut short"])(
    "has a file that was %s copied again at its next request",
    async (fate) => {
      const file = await keep("0123456789");
      if (fate === "deleted") await store.remove(file.key);
      else await store.write(file.key, [Buffer.from("012")], "video/mp4");
      const reply = await fetch(file.url, { headers: { range: "bytes=5-" } });
      expect([reply.status, reply.headers.get("retry-after"), await file.state()]).toEqual([
        503,
        "5",
        "waiting",
      ]);
      expect((await reply.json()).error.message).toMatch(/missing from the store/);
      await doDue(copying);
      expect(String(await bytesAt(file.url))).toBe("0123456789");
    },
  );

  test("has nothing left open by viewers who hang up", async () => {
    const { url } = await keep(LARGE);
    const opened: NonNullable<Awaited<ReturnType<Store["read"]>>>[] = [];
    const viewers = Array.from({ length: 6 }, () => new AbortController());
    inUse.store = {
      ...store,
      async read(...wanted) {
        const body = (await store.read(...wanted))!;
        // Every other viewer leaves while the store is still being asked.
        if (opened.push(body) % 2) {
          viewers[opened.length - 1]!.abort();
          await fetch(`${url}-wrong`);
        }
        return body;
      },
    };
    for (const viewer of viewers) {
      await fetch(url, { signal: viewer.signal }).catch(() => {});
      viewer.abort();
    }
    await until(() => opened.length === viewers.length && opened.every(({ closed }) => closed));
    if (process.platform !== "linux") return;
    const target = (descriptor: string) => {
      try {
        return readlinkSync(`/proc/self/fd/${descriptor}`);
      } catch {
        return "";
      }
    };
    expect(readdirSync("/proc/self/fd").filter((each) => target(each).startsWith(store.name))).toEqual([]);
  });
});

test.each([
  [{ AWS_SECRET_ACCESS_KEY: "another-password" }, /signature.*Check AWS_SECRET_ACCESS_KEY\.$/],
  [{ AWS_ACCESS_KEY_ID: "nobody" }, /does not exist.*Check AWS_ACCESS_KEY_ID/],
  [
    { LANDFALL_FILES: "s3://absent" },
    /^The store s3:\/\/absent cannot be used: .*bucket does not exist\. Create it/,
  ],
])("with %j, webhooks are stored and their files wait", async (mistake, message) => {
  const right = { ...minio.env, LANDFALL_FILES: newBucket() };
  await restartWith({ ...right, ...mistake });
  expect((await storeStatus()).pausedBecause).toMatch(message);
  const file = await keep("video");
  expect(await fileOf(file.jobId)).toMatchObject({ state: "waiting", failures: 0 });
  await restartWith(right);
  await doDue(copying);
  expect(await file.state()).toBe("kept");
});

test.each([200, 404])("a web page that answers %i is not taken for a bucket", async (status) => {
  const site = await listenOnLoopback(
    (_, response) => void response.writeHead(status).end("<html>Welcome</html>"),
  );
  await restartWith({ ...minio.env, AWS_ENDPOINT_URL: site.url, LANDFALL_FILES: newBucket() });
  await site.close();
  expect(inUse).toMatchObject({
    isSeen: false,
    trouble: expect.stringMatching(/could not be read back|no S3 error/),
  });
  await checkStore();
  expect(inUse.trouble).toContain(`Connection refused (${site.url})`);
});

test("the AWS variables may be blank, have spaces around them, or end in a slash", async () => {
  const padded = Object.entries(minio.env).map(([name, value]) => [
    name,
    /FILE|META/.test(name) && value ? value : ` ${value} \r`,
  ]);
  const AWS_ENDPOINT_URL = ` ${minio.env.AWS_ENDPOINT_URL}/ `;
  await restartWith({ ...Object.fromEntries(padded), AWS_ENDPOINT_URL, LANDFALL_FILES: newBucket() });
  expect(await (await keep("video")).state()).toBe("kept");
});

test("moving from a folder to a bucket is a copy with rclone and a changed setting", async () => {
  const [folder, bucket] = [newFolder(), newBucket()];
  await restartWith({ ...minio.env, LANDFALL_FILES: folder });
  const file = await keep("from the folder");
  file.expire();
  await restartWith({ LANDFALL_FILES: bucket });
  expect(inUse.trouble).toMatch(/is not the store that holds/);

  await run(pathOf("rclone"), ["copy", folder, bucket.replace("s3://", "remote:")], {
    env: {
      ...minio.env,
      RCLONE_CONFIG: join(newFolder(), "none"),
      RCLONE_CONFIG_REMOTE_TYPE: "s3",
      RCLONE_CONFIG_REMOTE_PROVIDER: "Minio",
      RCLONE_CONFIG_REMOTE_ENDPOINT: minio.env.AWS_ENDPOINT_URL,
      RCLONE_CONFIG_REMOTE_ACCESS_KEY_ID: minio.env.AWS_ACCESS_KEY_ID,
      RCLONE_CONFIG_REMOTE_SECRET_ACCESS_KEY: minio.env.AWS_SECRET_ACCESS_KEY,
    } as any,
  });
  // The copy has the marker too, but an instance that still copies into the folder must stop first.
  const old = { instance: "old:3000", store: folder, isWorker: true, seesStore: true, checkedAt: new Date() };
  await db().storeCheck.create({ data: old });
  await checkStore();
  expect(inUse.trouble).toContain(`is not the store that old:3000 uses, which is ${folder}.`);
  await db().storeCheck.delete({ where: { instance: old.instance } });
  await checkStore();

  expect(await storeStatus()).toMatchObject({ store: bucket, pausedBecause: null, files: 1 });
  expect(String(await bytesAt(file.url))).toBe("from the folder");
  expect(String(await bytesAt((await keep("new")).url))).toBe("new");
  expect(await toldBy(checkFiles)).toContain(`Found 2 files in ${bucket}. None is missing.`);
});

test("instances that start together share a bucket, and each port serves the link", async () => {
  const env = { ...COPYING, ...minio.env, LANDFALL_FILES: newBucket() };
  const launch = async (LANDFALL_ROLE: string) => {
    const landfall = await launchLandfall({ databaseUrl: database.url, env: { ...env, LANDFALL_ROLE } });
    onTestFinished(async () => void (await landfall.kill()));
    return landfall;
  };
  const [web, worker] = await Promise.all([launch("web"), launch("worker")]);
  const nginx = await startDocumentedNginx(web.webhookPortUrl);
  onTestFinished(nginx.stop);

  const { jobId, webhook } = finished("0123456789");
  const body = Buffer.from(JSON.stringify(webhook));
  const headers = providers.sume.sign!(body, COPYING.SUME_WEBHOOK_SECRET, new Date());
  await fetch(`${nginx.url}/api/webhooks/sume`, { method: "POST", headers, body });
  const file = await fileOf(jobId);
  await until(async () => (await fileOf(jobId)).state === "kept");
  for (const origin of [web.url, web.webhookPortUrl, worker.url, nginx.url])
    expect(String(await bytesAt(origin + filePath(file), { range: "bytes=2-4" }))).toBe("234");
  await until(async () => (await db().storeCheck.count({ where: { seesStore: true } })) === 2);
  expect((await web.api("GET", "/file-store")).body).toMatchObject({ files: 1, bytes: 10, troubles: [] });

  await db().$executeRaw`UPDATE files SET output = output || '{"needsKey": true, "kind": "file"}'`;
  const { cookie } = await signIn(web.url, web.admin);
  expect((await fetch(web.url + filePath(file))).status).toBe(401);
  expect(String(await bytesAt(web.url + filePath(file), { cookie }))).toBe("0123456789");

  for (const landfall of [web, worker]) {
    if (process.platform === "linux")
      expect(readFileSync(`/proc/${landfall.pid}/maps`, "utf8")).not.toMatch(/libvips/);
    await landfall.stop();
    expect(landfall.output()).not.toMatch(/warning|@aws-sdk/i);
    const lines = landfall.stdout().trim().split("\n");
    expect(lines.filter((line) => !line.startsWith('{"level":"info"'))).toEqual([]);
  }
  expect(await db().storeCheck.count()).toBe(0);
}, 300_000);

test("the AWS SDK and sharp are neither in the pages' bundles nor loaded with the server", async () => {
  await (await import("@/scripts/build-steps.js")).build();
  const scripts = (folder: string) =>
    readdirSync(join(PACKAGE_ROOT, folder), { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".js"))
      .map((name) => ({ name, code: readFileSync(join(PACKAGE_ROOT, folder, name), "utf8") }));
  const having = (all: ReturnType<typeof scripts>, pattern: RegExp) =>
    all.filter(({ code }) => pattern.test(code)).map(({ name }) => name);
  expect(having(scripts(".next/server"), /NoSuchKey|libvips|VipsForeignLoad/)).toEqual([]);
  const server = scripts("dist/cli");
  expect(having(server, /from "(@aws-sdk|sharp")/)).toEqual([expect.stringMatching(/^bucket-store-/)]);
  expect(having(server, /(from|import) "\.\/bucket-store-/)).toEqual([]);
}, 300_000);
