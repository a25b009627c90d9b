import { expect, onTestFinished, test } from "vitest";
import { enqueue } from "@/lib/background/enqueue";
import { keepSweeping } from "@/lib/runtime/sweeps";
import { keepRunningTasks, spentTaskSweep } from "@/lib/runtime/task-runner";
import { query, useDatabase } from "../support/database";

const database = useDatabase({ LANDFALL_LOG_LEVEL: "silent" });
const SOON = { timeout: 20_000 };

function keep(work: (signal: AbortSignal) => Promise<void>) {
  const stopping = new AbortController();
  const running = work(stopping.signal);
  onTestFinished(() => {
    stopping.abort();
    return running;
  });
}

test("a sweep goes on after it fails, and never overlaps itself", async () => {
  const seen = { runs: 0, active: 0, peak: 0 };
  async function run() {
    seen.peak = Math.max(seen.peak, ++seen.active);
    await query(database.url, "SELECT pg_sleep(0.01)");
    seen.active--;
    if (++seen.runs === 1) throw new Error("Once");
  }
  keep((signal) => keepSweeping({ name: "test", everyMs: 1, run }, signal));
  await expect.poll(() => seen.runs, SOON).toBeGreaterThan(3);
  expect(seen.peak).toBe(1);
});

test("tasks run again after the database went away in the middle of one, while another is still running", async () => {
  const name = new URL(database.url).pathname.slice(1);
  const onServer = (sql: string) => query(process.env.TEST_POSTGRES_URL!, sql);
  const started: string[] = [];
  const finish: Record<string, () => void> = {};
  const wait = ({ id }: any) => {
    started.push(id);
    return new Promise<void>((resolve) => (finish[id] = resolve));
  };
  keep((signal) => keepRunningTasks({ wait }, database.url, signal));
  onTestFinished(() => Object.values(finish).forEach((resolve) => void resolve()));
  for (const id of ["long", "interrupted"]) await enqueue("wait", { id }, { key: id });
  await expect.poll(() => started.length, SOON).toBe(2);

  await onServer(`ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
  await onServer(`SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '${name}'`);
  finish.interrupted!();
  await onServer("SELECT pg_sleep(0.3)");
  await onServer(`ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);

  await enqueue("wait", { id: "afterwards" }, { key: "afterwards" });
  await expect.poll(() => started, SOON).toContain("afterwards");
});

test("tasks that failed for good are cleared away", async () => {
  const failed = () => query(database.url, "SELECT FROM graphile_worker.jobs WHERE last_error = 'Broken'");
  keep((signal) =>
    keepRunningTasks({ fail: () => Promise.reject(new Error("Broken")) }, database.url, signal),
  );
  await enqueue("fail", {}, { key: "fail" });
  await expect.poll(failed, SOON).toHaveLength(1);
  await spentTaskSweep(database.url).run();
  expect(await failed()).toEqual([]);
});
