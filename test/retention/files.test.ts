import type { ServerResponse } from "node:http";
import sharp from "sharp";
import { expect, test } from "vitest";
import { copyFiles } from "@/lib/copying/actions";
import { db } from "@/lib/db/client";
import { markMissing } from "@/lib/files/missing";
import { foldTotals } from "@/lib/files/status";
import { createDestination } from "@/lib/forwarding/destinations";
import { forwarding } from "@/lib/forwarding/work";
import { eraseJob, finishErasures, readErasure } from "@/lib/retention/erase";
import { readRetention, setAges } from "@/lib/retention/policy";
import { pruneToEnd } from "@/lib/retention/prune";
import type { Source } from "@/lib/sources/source";
import {
  answer,
  copyWhatIsDue,
  fileOf,
  inStore,
  newSource,
  open,
  send,
  startHost,
  sumeJob,
  sumeRun,
  textOf,
  useCopying,
} from "../copying/support";
import { until } from "../support/waiting";
import { doDue } from "../support/work";
import { addDestination, daysAgo, setForwards, tablesHolding } from "./support";

useCopying();

async function expectTotals(count: number) {
  const { _count, _sum } = await db().file.aggregate({
    where: { state: "kept" },
    _count: true,
    _sum: { bytes: true },
  });
  expect(_count).toBe(count);
  expect((await readRetention()).files).toEqual({ count, bytes: Number(_sum.bytes) });
}

/** A kept image with its thumbnail. */
async function keepImage(source: Source, jobId: string) {
  const create = { width: 8, height: 8, channels: 3, background: "red" } as const;
  const image = await sharp({ create }).png().toBuffer();
  const { url } = await startHost({ "/a.png": answer(200, { "content-type": "image/png" }, image) });
  await send(source, sumeJob(jobId, `${url}/a.png`));
  await copyWhatIsDue();
  const file = await fileOf(source, jobId);
  expect((await open(file, "?thumbnail")).status).toBe(200);
  await until(async () => (await inStore(source)).includes(`${file.key}.thumbnail.webp`));
  return file;
}

test("erasing takes a job's files and thumbnails at once, and nobody else's", async () => {
  const source = await newSource();
  const [erased, other] = [await keepImage(source, "erased"), await keepImage(source, "other")];
  expect(await eraseJob(source.slug, "erased")).toMatchObject({ state: "erased" });
  expect(await inStore(source)).toEqual([other.key, `${other.key}.thumbnail.webp`]);
  expect((await open(erased)).status).toBe(404);
  await expectTotals(1);
});

test("erasing also takes an earlier event's files, and those that are lost or await a retry", async () => {
  const [{ url, port }, source] = [
    await startHost({ "/quince-down": answer(503, { "retry-after": 300 }) }),
    await newSource(),
  ];
  await send(source, sumeRun("run", 1, [`${url}/quince`, "data:text/plain,quince"]));
  await send(source, sumeRun("run", 2, [`${url}/quince-down`, `http://localhost:${port}/quince`]));
  await copyWhatIsDue();
  await expectTotals(2);
  expect(await tablesHolding("quince")).toContain("files");

  expect(await eraseJob(source.slug, "run")).toMatchObject({ state: "erased" });
  expect([await tablesHolding("quince"), await inStore(source), await db().file.count()]).toEqual([
    [],
    [],
    0,
  ]);
});

test("an erasure during a copy is not finished until that copy's bytes have gone", async () => {
  let download!: ServerResponse;
  const { url } = await startHost({
    "/slow": (_, response) => {
      download = response;
      response.write("The start");
    },
  });
  const source = await newSource();
  await send(source, sumeJob("job", `${url}/slow`));
  const file = await fileOf(source, "job");
  const copying = copyWhatIsDue();
  await until(async () => (await inStore(source)).length > 0);

  const erasure = await eraseJob(source.slug, "job");
  const { status } = await open(file);
  download.end(" and the end");
  await copying;
  await copyWhatIsDue();
  expect([erasure.state, status]).toEqual(["waiting", 410]);
  expect(await readErasure(source.slug, "job")).toMatchObject({ state: "erased" });
  expect([await inStore(source), await db().file.count()]).toEqual([[], 0]);
  await expectTotals(0);
});

test("an erased job's file is still copied and served until its forward is delivered", async () => {
  const [{ url }, source] = [await startHost(), await newSource()];
  await addDestination();
  await send(source, sumeJob("job", `${url}/a.mp4`));
  const file = await fileOf(source, "job");
  expect(await eraseJob(source.slug, "job")).toMatchObject({ state: "waiting" });
  await copyWhatIsDue();
  expect(await textOf(file)).toBe("/a.mp4");

  await setForwards("delivered");
  await finishErasures();
  expect((await open(file)).status).toBe(410);
  await copyWhatIsDue();
  expect(await readErasure(source.slug, "job")).toMatchObject({ state: "erased" });
  expect(await inStore(source)).toEqual([]);
});

test.each(["fileDays", "jobDays"] as const)(
  "%s takes an old file with its thumbnail, but only a day after its forward was delivered",
  async (age) => {
    const [app, source] = [await startHost(), await newSource()];
    const young = await keepImage(source, "young");
    await createDestination({ name: "app", url: app.url });
    const old = await keepImage(source, "old");
    const where = { sourceId: source.id, jobId: "old" };
    await db().file.updateMany({ where, data: { keptAt: daysAgo(31) } });
    await db().job.updateMany({ where, data: { createdAt: daysAgo(31), updatedAt: daysAgo(31) } });
    async function statusAfterPruning() {
      await db().retentionHold.updateMany({ data: { checkAt: daysAgo(1) } });
      await pruneToEnd();
      await copyWhatIsDue();
      return (await open(old)).status;
    }
    await setAges({ [age]: 30 });
    expect(await statusAfterPruning()).toBe(200);

    await doDue(forwarding);
    expect(app.requests).toHaveLength(1);
    await db().forwardAttempt.updateMany({ data: { at: daysAgo(0.95) } });
    expect(await statusAfterPruning()).toBe(200);

    await db().forwardAttempt.updateMany({ data: { at: daysAgo(1.05) } });
    expect(await statusAfterPruning()).toBe(age === "fileDays" ? 410 : 404);
    expect(await inStore(source)).toEqual([young.key, `${young.key}.thumbnail.webp`]);
    await expectTotals(1);
  },
);

test("files are kept for ever by default, and one that was pruned does not come back", async () => {
  const [{ url }, source] = [await startHost(), await newSource()];
  await send(source, sumeJob("job", `${url}/a.png`, "data:text/plain,words"));
  await copyWhatIsDue();
  await db().file.updateMany({ data: { keptAt: daysAgo(9000) } });
  await setAges({ bodyDays: 30 });
  await pruneToEnd();
  await expectTotals(2);

  await setAges({ fileDays: 30 });
  await pruneToEnd();
  await send(source, sumeJob("job", `${url}/a.png`, "data:text/plain,words"));
  const { outputs } = await copyFiles(source.slug, "job");
  await copyWhatIsDue();
  expect(outputs).toMatchObject(Array(2).fill({ file: { state: "removed", sha256: null } }));
  expect(await inStore(source)).toEqual([]);
  await expectTotals(0);
});

test("the totals follow a file that goes missing and is found again, and survive being folded", async () => {
  const [{ url }, source] = [await startHost(), await newSource()];
  await send(source, sumeJob("job", `${url}/a`, `${url}/longer`));
  await copyWhatIsDue();
  await db().$executeRaw(markMissing([(await db().file.findFirstOrThrow()).id]));
  await expectTotals(1);
  await foldTotals();
  await expectTotals(1);
  await copyWhatIsDue();
  await expectTotals(2);
});
