import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { drain } from "@/lib/work/drain";
import { useDatabase } from "../support/database";
import { until } from "../support/waiting";
import { claimOn } from "../support/work";

useDatabase({ LANDFALL_LOG_LEVEL: "silent" });

/** A drain over the numbers below `count`, whose parts a test can replace. */
function numbers(count: number, parts: Partial<Parameters<typeof drain<number, number>>[0]> = {}) {
  const state = {
    due: new Set(Array(count).keys()),
    started: [] as number[],
    active: 0,
    peak: 0,
    refusals: 0,
    canRecord: true,
  };
  const work = drain<number, number>({
    name: "numbers",
    everyMs: 1000,
    dueKeys: async () => [1],
    async due(_, taken, limit) {
      return {
        items: [...state.due].filter((item) => !taken.includes(item)).slice(0, limit),
        concurrency: 7,
      };
    },
    async handle(item) {
      state.started.push(item);
      state.peak = Math.max(state.peak, ++state.active);
      await sleep(item % 3);
      state.active--;
      return item;
    },
    async settle(_, __, handled) {
      if (!state.canRecord) throw new Error(`Refusal ${++state.refusals}`);
      for (const { result } of handled) state.due.delete(result);
    },
    ...parts,
  });
  return { state, work };
}

test("each row is handled once, within the concurrency", async () => {
  const { state, work } = numbers(1000);
  await work.run(claimOn(1));
  expect(state.started.toSorted((a, b) => a - b)).toEqual([...Array(1000).keys()]);
  expect([state.due.size, state.peak]).toEqual([0, 7]);
});

test("while results cannot be recorded nothing more starts, and none is lost or repeated", async () => {
  const { state, work } = numbers(1000);
  state.canRecord = false;
  const running = work.run(claimOn(1));
  await until(() => state.refusals >= 3);
  expect(state.started.length).toBeLessThanOrEqual(200);
  state.canRecord = true;
  await running;
  expect([state.started.length, state.due.size]).toEqual([1000, 0]);
});

test("a stop records what is under way and starts no more", async () => {
  const claim = claimOn(1);
  const { state, work } = numbers(1000, {
    async handle(item) {
      await sleep(5);
      claim.stop();
      return item;
    },
  });
  await work.run(claim);
  expect(state.due.size).toBe(1000 - 7);
});

test("what a lost claim cuts off is not recorded", async () => {
  const claim = claimOn(1);
  const { state, work } = numbers(10, {
    async handle(item) {
      claim.lose();
      return item;
    },
  });
  await work.run(claim);
  expect(state.due.size).toBe(10);
});

test("a row that does not fit is passed by later ones", async () => {
  const { state, work } = numbers(4, { fits: (item, underWay) => item !== 1 || underWay.length === 0 });
  await work.run(claimOn(1));
  expect(state.started).toEqual([0, 2, 3, 1]);
});

test("a handler that throws before it has begun leaves its row due, and frees its place", async () => {
  let calls = 0;
  const { state, work } = numbers(1, {
    handle(item) {
      if (++calls === 1) throw new Error("Once");
      return Promise.resolve(item);
    },
  });
  await work.run(claimOn(1));
  await work.run(claimOn(1));
  expect([calls, state.due.size]).toEqual([2, 0]);
});
