import fc from "fast-check";
import { expect, test } from "vitest";
import { reportOn } from "@/lib/bulk/report";
import { copyFiles } from "@/lib/copying/actions";
import { dueFiles } from "@/lib/copying/due";
import { recordFiles } from "@/lib/copying/record";
import { db } from "@/lib/db/client";
import { recoverDelivery } from "@/lib/deliveries/recovery/recover-one";
import { storeArrivals } from "@/lib/ingest/store";
import { listJobs } from "@/lib/jobs/list";
import { expectJobs } from "@/lib/polling/expect";
import { pollNow } from "@/lib/polling/poll-now";
import { readBody } from "@/lib/providers/read-body";
import { startJobsBulk } from "@/lib/redelivery/bulk";
import { copyKind } from "@/lib/redelivery/bulk-copy";
import { eraseJob } from "@/lib/retention/erase";
import type { Source } from "@/lib/sources/source";
import { addSecret, updateSource } from "@/lib/sources/update";
import { pollLater } from "../polling/support";
import { advanceRun } from "../support/work";
import {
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
  retryNow,
  send,
  sha256,
  startHost,
  sumeJob,
  sumeRecord,
  sumeRun,
  textOf,
  useCopying,
} from "./support";

useCopying();

const jobIdsWith = async ({ slug }: Source, files: "lost" | "waiting") =>
  (await listJobs({ source: slug, files }, { limit: 50 })).data.map(({ jobId }) => jobId);

const asPoll = (source: Source, event: object) => {
  const body = Buffer.from(JSON.stringify(event));
  const reading = readBody(source.provider, body, {}, source);
  return { source, poll: { body, at: new Date(), isCostPending: false }, reading };
};

test("a file is queued with its job, whichever way that comes, and undone with it", async () => {
  const host = await startHost();
  const source = await newSource("sume", host);
  const link = (jobId: string) => `${host.url}/${jobId}.png`;
  host.routes["/v1/jobs/polled/status"] = json({ data: { sume_status: "completed", terminal: true } });
  host.routes["/v1/jobs/polled"] = sumeRecord("polled", link("polled"));

  await expectJobs([{ source, jobId: "expected" }]);
  const rejected = await send(source, sumeJob("recovered", link("recovered")), "the-next-secret");
  const undone = db().$transaction(async (client) => {
    await storeArrivals([asPoll(source, sumeJob("undone", link("undone")))], client);
    throw new Error(`Undone with ${await client.file.count()} file`);
  });
  await expect(undone).rejects.toThrow("with 1 file");
  expect(await db().file.count()).toBe(0);

  for (const id of ["sent", "sent", "expected"]) await send(source, sumeJob(id, link(id)));
  await pollNow({ source, jobId: "polled", kind: "job" });
  await addSecret(source.slug, "the-next-secret");
  await recoverDelivery(rejected.deliveryId);
  const ids = ["expected", "polled", "recovered", "sent"];
  expect((await jobIdsWith(source, "waiting")).sort()).toEqual(ids);

  await copyWhatIsDue();
  for (const id of ids) expect(await textOf(await fileOf(source, id))).toBe(`/${id}.png`);
  expect(await inStore(source)).toHaveLength(4);
  expect(await jobIdsWith(source, "waiting")).toEqual([]);
});

test("nothing is queued for a test job, an erased job or a source that has opted out", async () => {
  const [{ url }, source, optedOut] = [await startHost(), await newSource(), await newSource()];
  await updateSource(optedOut.slug, { copyFiles: false });
  await send(source, sumeRun("erased", 1, []));
  await eraseJob(source.slug, "erased");

  const replies = [
    await send(source, sumeJob("landfall-test-1", url)),
    await send(source, sumeRun("erased", 2, [url, "data:text/plain,words"])),
    await send(optedOut, sumeJob("job", url, "data:text/plain,words")),
  ];
  expect(replies.map(({ verdict }) => verdict)).toEqual(Array(3).fill("accepted"));
  await expect(copyFiles(source.slug, "landfall-test-1")).rejects.toThrow("not copied");
  await expect(copyFiles(source.slug, "erased")).rejects.toThrow("not copied");
  await expect(copyFiles(optedOut.slug, "job")).rejects.toThrow("set not to copy");
  expect(await db().file.count()).toBe(0);
  expect(await outputsOf(optedOut, "job")).toMatchObject([{ file: null }]);
});

test("the link that expires soonest goes first, and an unknown expiry counts as an hour", async () => {
  const [{ url }, source] = [await startHost(), await newSource("openrouter")];
  for (const [id, seconds] of Object.entries({ day: 86_400, minutes: 600, unknown: 0, hours: 7200 }))
    await send(
      source,
      openrouterVideo(id, { urls: [url, url], expires_at: seconds ? inSeconds(seconds) : null }),
    );
  const { items } = await dueFiles(source.id, [], 10);
  expect(items.map(({ jobId }) => jobId)).toEqual(["minutes", "unknown", "hours", "day"]);
});

test("data: URIs are kept byte for byte, and their bytes then leave the files' rows", async () => {
  const source = await newSource("replicate");
  const output = ["data:image/png;base64,iVBORw==", "data:image/gif,%89é%00%", "data: no file"];
  await send(source, { id: "inline", status: "succeeded", output });
  await copyWhatIsDue();

  const outputs = await outputsOf(source, "inline");
  expect(outputs).toMatchObject([{ contentType: "image/png", url: outputs[0]!.file!.url }, { bytes: 5 }]);
  const bodies = await Promise.all(outputs.map(async (output) => (await open(output)).arrayBuffer()));
  expect(bodies.map((body) => Buffer.from(body).toString("hex"))).toEqual(["89504e47", "89c3a90025"]);
  expect(await db().file.count({ where: { inline: { not: null } } })).toBe(0);
});

test("OpenAI's images are learned by the poll that follows the webhook, once", async () => {
  const image = { type: "image_generation_call", result: btoa("a kite"), output_format: "webp" };
  const host = await startHost({
    "/v1/responses/resp_1": json({ id: "resp_1", status: "completed", output: [image, { type: "message" }] }),
  });
  const source = await newSource("openai", host);
  await send(source, { id: "evt_1", type: "response.completed", data: { id: "resp_1" } });
  expect(await outputsOf(source, "resp_1")).toEqual([]);

  await pollLater(source);
  await copyWhatIsDue();
  await pollNow({ source, jobId: "resp_1" });
  expect(await outputsOf(source, "resp_1")).toMatchObject([
    { kind: "image", contentType: "image/webp", file: { state: "kept", sha256: sha256("a kite") } },
  ]);
  expect(await db().file.count()).toBe(1);
});

test("an expired link is renewed by a poll, and the file keeps its URL", async () => {
  const host = await startHost({ "/old.mp4": answer(403) });
  const fresh = { urls: [`${host.url}/new.mp4`], expires_at: inSeconds(9000) };
  host.routes["/api/v1/videos/late"] = json(openrouterVideo("late", fresh).data);
  const source = await newSource("openrouter", host);
  await send(source, openrouterVideo("late", { urls: [`${host.url}/old.mp4`], expires_at: inSeconds(-60) }));
  const { url } = await fileOf(source, "late");

  await retryNow(4);
  expect(await fileOf(source, "late")).toMatchObject({
    state: "failed",
    error: expect.stringMatching(/^The link has expired/),
  });
  await pollLater(source);
  expect((await db().file.findFirstOrThrow()).deadline.getTime()).toBe(fresh.expires_at * 1000);
  await copyWhatIsDue();
  expect(await filesOf(source, "late")).toMatchObject([{ url, state: "kept", error: null }]);
  expect(await textOf({ url })).toBe("/new.mp4");
});

test("recording a copy gives way to ingest that holds the file, so that the two cannot deadlock", async () => {
  const [{ url }, source] = [await startHost(), await newSource()];
  await send(source, sumeJob("job", `${url}/a.png`));
  const { items } = await dueFiles(source.id, [], 1);
  const handled = [{ item: items[0]!, result: { sha256: sha256(""), bytes: 0, contentType: null } }];
  const record = () => db().$transaction((client) => recordFiles(client, source.id, handled));
  await db().$transaction(async (ingest) => {
    await storeArrivals([asPoll(source, sumeJob("job", `${url}/a.png?again`))], ingest);
    await expect(record()).rejects.toThrow("lock timeout");
  });
  await record();
  expect(await fileOf(source, "job")).toMatchObject({ state: "kept" });
});

test("a kept file stays with its output when a link is renewed after the source has opted out", async () => {
  const [{ url }, source] = [await startHost(), await newSource()];
  await send(source, sumeJob("job", `${url}/a.png`));
  await copyWhatIsDue();
  const before = await filesOf(source, "job");
  const optedOut = await updateSource(source.slug, { copyFiles: false });
  await storeArrivals([asPoll(optedOut, sumeJob("job", `${url}/a.png?again`, `${url}/b.png`))], db());
  expect(await filesOf(source, "job")).toEqual([...before, null]);
});

test("a shorter list of new links is not taken for the files that were in those places", async () => {
  const [{ url }, source] = [await startHost(), await newSource()];
  await send(source, sumeJob("job", `${url}/a.png`, `${url}/b.png`));
  await copyWhatIsDue();
  await storeArrivals([asPoll(source, sumeJob("job", `${url}/b.png?again`))], db());
  await copyWhatIsDue();
  expect(await textOf(await fileOf(source, "job"))).toBe("/b.png?again");
});

test("a later event gets files of its own, and an earlier link keeps its bytes", async () => {
  const [{ url }, source] = [await startHost(), await newSource()];
  await send(source, sumeRun("run", 1, [`${url}/first.png`, `${url}/both.png`]));
  const [first, both] = await filesOf(source, "run");
  await send(source, sumeRun("run", 2, [`${url}/second.png`, `${url}/third.png`, `${url}/both.png`]));
  await copyWhatIsDue();

  const files = await filesOf(source, "run");
  expect(files[2]!.url).toBe(both!.url);
  expect(await Promise.all([first!, ...files].map(textOf))).toEqual([
    "/first.png",
    "/second.png",
    "/third.png",
    "/both.png",
  ]);
  expect(await inStore(source)).toHaveLength(4);
});

test("in any order and with any repeats, each output has one file, and no link has two", async () => {
  const [{ url }, source] = [await startHost(), await newSource()];
  const links = fc.array(
    fc.constantFrom(..."abcde").map((name) => `${url}/${name}.png`),
    { maxLength: 4 },
  );
  const arrivals = fc.array(fc.tuple(fc.nat(2), fc.boolean()), { minLength: 1, maxLength: 7 });
  let runs = 0;
  const property = fc.asyncProperty(fc.tuple(links, links, links), arrivals, async (events, order) => {
    const jobId = `run${++runs}`;
    const idsByLink = new Map<string, string>();
    let latest = 0;
    for (const [number, isPoll] of order) {
      const event = sumeRun(jobId, number, events[number]!);
      await (isPoll ? storeArrivals([asPoll(source, event)], db()) : send(source, event));
      latest = Math.max(latest, number);

      const rows = await db().file.findMany({ where: { jobId }, orderBy: { position: "asc" } });
      const files = rows.map(({ id, position, output }) => ({ id, position, link: (output as any).url }));
      for (const { link, id } of files) if (!idsByLink.has(link)) idsByLink.set(link, id);
      expect(files.map(({ id }) => id).sort()).toEqual([...idsByLink.values()].sort());
      expect(files.filter(({ position }) => position !== null)).toEqual(
        [...new Set(events[latest])].map((link, position) => ({ id: idsByLink.get(link), position, link })),
      );
    }
  });
  await fc.assert(property, { seed: 12, numRuns: 40 });
});

test("1,000 outputs are kept, a repeat rewrites none of them, and fresh links keep their files", async () => {
  const [host, source] = [await startHost(), await newSource()];
  const event = (query = "") =>
    sumeJob("many", ...Array.from({ length: 1001 }, (_, index) => `${host.url}/${index}.png${query}`));
  const versions = () => db().$queryRaw`SELECT xmin::text FROM files ORDER BY position`;
  await send(source, event());
  const [queued, before] = [await filesOf(source, "many"), await versions()];
  expect(await send(source, event())).toMatchObject({ verdict: "duplicate" });
  expect(await versions()).toEqual(before);

  await storeArrivals([asPoll(source, event("?again"))], db());
  await copyWhatIsDue();
  expect((await filesOf(source, "many")).map(({ url, sha256 }) => [url, sha256])).toEqual(
    queued.map(({ url }, index) => [url, sha256(`/${index}.png?again`)]),
  );
  expect([queued.length, host.requests.length, (await inStore(source)).length]).toEqual([1000, 1000, 1000]);
});

test("past jobs are copied singly or in bulk, and the report and the filter follow their files", async () => {
  const host = await startHost({ "/dead.png": answer(404) });
  const source = await newSource();
  await updateSource(source.slug, { copyFiles: false });
  for (const id of ["single", "bulk", "dead"]) await send(source, sumeJob(id, `${host.url}/${id}.png`));
  await send(source, sumeJob("empty"));
  async function copyAll() {
    const { id } = await startJobsBulk({ action: "copy", filter: { source: source.slug } }, "admin");
    await advanceRun(id, [copyKind]);
    return id;
  }
  const countsOf = async (id: string) =>
    Object.fromEntries((await reportOn(id)).results.map(({ result, count }) => [result, count]));
  expect(await countsOf(await copyAll())).toEqual({ opted_out: 4 });

  await updateSource(source.slug, { copyFiles: true });
  expect((await copyFiles(source.slug, "single")).outputs).toMatchObject([{ file: { state: "waiting" } }]);
  await copyWhatIsDue();
  const run = await copyAll();
  expect(await countsOf(run)).toEqual({ already_kept: 1, waiting: 2, nothing_to_copy: 1 });
  await retryNow(4);
  expect(await countsOf(run)).toEqual({ already_kept: 1, kept: 1, lost: 1, nothing_to_copy: 1 });
  expect((await reportOn(run)).results.flatMap(({ jobs }) => jobs)).toEqual([
    { source: source.slug, jobId: "dead", message: `127.0.0.1:${host.port} answered 404.` },
  ]);
  expect(await jobIdsWith(source, "lost")).toEqual(["dead"]);

  delete host.routes["/dead.png"];
  await copyFiles(source.slug, "dead");
  await copyWhatIsDue();
  expect(await jobIdsWith(source, "lost")).toEqual([]);
  expect(await inStore(source)).toHaveLength(3);
});

test("a job is no longer listed for a lost file that a later event leaves out", async () => {
  const [{ port }, source] = [await startHost(), await newSource()];
  await send(source, sumeRun("run", 1, [`http://localhost:${port}/a`, `http://localhost:${port}/b`]));
  await copyWhatIsDue();
  expect(await jobIdsWith(source, "lost")).toEqual(["run"]);
  await send(source, { ...sumeRun("run", 2, []), outcome: "error" });
  expect(await jobIdsWith(source, "lost")).toEqual([]);
});
