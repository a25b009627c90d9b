import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { readFeed } from "@/lib/forwarding/feed";
import { feedStall } from "@/lib/forwarding/feed-stall";
import { concerns, dismissConcern } from "@/lib/overview/attention";
import { useForwarding } from "../forwarding/support";
import { deliver, sumeJob } from "../ingest/support";
import { until } from "../support/waiting";
import { LONG, TIME_LIMIT_MS } from "./scale";
import { holdOpen } from "./support";

useForwarding();

const stalls = async () => (await concerns()).filter(({ kind }) => kind === "feed_stalled");

test("a long transaction in another database that stops the outcome feed needs attention", {
  timeout: TIME_LIMIT_MS,
}, async () => {
  const { nextCursor } = await readFeed(undefined, 50);
  const end = await holdOpen(process.env.TEST_POSTGRES_URL!, "SELECT pg_current_xact_id()");
  await deliver("sume", sumeJob("held"));
  expect([(await readFeed(nextCursor, 50)).data, await stalls()]).toEqual([[], []]);

  if (LONG) await sleep(61_000);
  else vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 61_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  // Another test's transaction may be older still, for a while.
  await until(async () =>
    /Postgres process \d+, in the database postgres,/.test((await stalls())[0]?.detail ?? ""),
  );

  expect([await dismissConcern("feed_stalled:0"), await stalls()]).toEqual([{ dismissed: true }, []]);

  await end();
  await until(async () => (await readFeed(nextCursor, 50)).data.length === 1);
  expect(await feedStall()).toBeUndefined();
});
