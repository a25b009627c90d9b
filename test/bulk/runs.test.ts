import { expect, test } from "vitest";
import { cancelBulkRun, getBulkRun, startBulkRun } from "@/lib/bulk/runs";
import { AppError } from "@/lib/common/errors";
import { db } from "@/lib/db/client";
import { type RunKind, runs } from "@/lib/work/runs";
import { useDatabase } from "../support/database";
import { advanceRun, claimOn } from "../support/work";

useDatabase({ LANDFALL_LOG_LEVEL: "silent" });

let started = 0;

/** Starts a run of five steps, each of which first calls `before` and may be told to wait by it. */
async function fiveSteps(
  before: (step: number, id: string) => Promise<number | undefined> | undefined = () => undefined,
) {
  const taken: number[] = [];
  const kind: RunKind<number, number> = {
    name: "counting",
    async step({ cursor, save }) {
      const step = (cursor ?? 0) + 1;
      const waitMs = await before(step, id);
      taken.push(step);
      return save({
        cursor: step,
        tallies: { [step % 2 ? "odd" : "even"]: 1, none: 0 },
        finished: step === 5,
        waitMs,
      });
    },
  };
  const request = { filter: ++started, total: 5, label: "Count", requestedBy: "admin@example.test" };
  const start = () => startBulkRun(kind, request);
  const { id } = await start();
  const advance = () => advanceRun(id, [kind]).then(() => getBulkRun(id));
  const makeDue = () => db().bulkRun.update({ where: { id }, data: { wakeAt: new Date(0) } });
  return { id, kind, taken, start, advance, makeDue };
}

test("each step is taken once, and its tallies add up", async () => {
  const { taken, advance } = await fiveSteps();
  await advance();
  expect(taken).toEqual([1, 2, 3, 4, 5]);
  const run = await advance();
  expect(run).toMatchObject({ state: "done", done: 5 });
  expect(run.tallies).toEqual({ odd: 3, even: 2 });
});

test("asking for the same work joins its run, until that has ended", async () => {
  const { id, start, advance } = await fiveSteps();
  expect((await Promise.all([start(), start()])).map((run) => run.id)).toEqual([id, id]);
  await advance();
  const [first, second] = await Promise.all([start(), start()]);
  expect(first.id).not.toBe(id);
  expect(second.id).toBe(first.id);
});

test("cancel stops it after the step under way, which is counted", async () => {
  const { taken, advance } = await fiveSteps(
    async (step, id) =>
      void (step === 2 && (await cancelBulkRun(id, { name: "", memberId: null, scopes: ["operate"] }))),
  );
  await advance();
  expect(await advance()).toMatchObject({ state: "canceled", done: 2 });
  expect(taken).toEqual([1, 2]);
});

test("a step can ask to wait, and nobody goes on before then", async () => {
  const { advance, makeDue } = await fiveSteps(async (step) => (step === 2 ? 60_000 : undefined));
  await advance();
  expect(await advance()).toMatchObject({ state: "running", done: 2, waitingUntil: expect.any(String) });
  await makeDue();
  expect(await advance()).toMatchObject({ state: "done", done: 5, waitingUntil: null });
});

test("a process whose run has been taken over can save nothing", async () => {
  const { id, kind, taken } = await fiveSteps();
  await expect(runs([kind]).run(claimOn(id, () => taken.length < 3))).rejects.toThrow("taken over");
  expect(await getBulkRun(id)).toMatchObject({ state: "running", done: 2 });
});

test("a failing step is tried again from its cursor, and ends the run only if it keeps failing", async () => {
  const { taken, advance, makeDue } = await fiveSteps((step) =>
    step === 3 ? Promise.reject(new Error("down")) : undefined,
  );
  for (let attempt = 1; attempt < 10; attempt++) {
    expect(await advance()).toMatchObject({ state: "running", done: 2 });
    await makeDue();
  }
  expect(await advance()).toMatchObject({ state: "failed", done: 2 });
  expect(taken).toEqual([1, 2]);
});

test("an error that the user can act on ends the run with its message", async () => {
  const { advance } = await fiveSteps(() => Promise.reject(new AppError("no_api_key", "Enter a key.")));
  expect(await advance()).toMatchObject({ state: "failed", error: "Enter a key." });
});
