import { afterEach, expect, test, vi } from "vitest";
import { BodyAllowance } from "@/lib/ingest/body-allowance";
import { GroupCommit } from "@/lib/ingest/group-commit";

afterEach(() => vi.useRealTimers());

function heldQueue() {
  const writes: { items: string[]; finish(): void }[] = [];
  const queue = new GroupCommit<string, string>({
    write: (items) => new Promise((resolve) => writes.push({ items, finish: () => resolve(items) })),
    bytesOf: (item) => item.length,
    maxQueuedBytes: 100_000,
    deadlineMs: 5_000,
  });
  return { queue, writes };
}

test("items that arrive during a write share the next, and none is answered before its write ends", async () => {
  const { queue, writes } = heldQueue();
  const answered: string[] = [];
  const add = (item: string) => queue.add(item).then((result) => answered.push(result));
  add("a");
  await vi.waitUntil(() => writes.length === 1);
  add("b");
  add("c");
  expect(answered).toEqual([]);
  writes[0].finish();
  await vi.waitUntil(() => writes.length === 2);
  expect([answered, writes[1].items]).toEqual([["a"], ["b", "c"]]);
  writes[1].finish();
  await queue.flush();
  expect(answered).toEqual(["a", "b", "c"]);
});

test("a full queue refuses at once, and a write that hangs frees it at the deadline", async () => {
  vi.useFakeTimers();
  const { queue } = heldQueue();
  const large = "x".repeat(60_000);
  const hung = expect(queue.add(large)).rejects.toThrow("did not answer in time");
  await expect(queue.add(large)).rejects.toThrow("is full");
  await vi.advanceTimersByTimeAsync(5_500);
  await hung;
  const queued = expect(queue.add(large)).rejects.toThrow("did not answer in time");
  await vi.advanceTimersByTimeAsync(5_500);
  await queued;
});

test("a stalled sender loses its share of memory only when another is waiting", async () => {
  vi.useFakeTimers();
  const allowance = new BodyAllowance(10);
  const stalled = await allowance.take(10);
  const onRevoked = vi.fn(stalled.release);
  stalled.revoked.catch(onRevoked);
  await vi.advanceTimersByTimeAsync(30_000);
  expect(onRevoked).not.toHaveBeenCalled();

  const next = allowance.take(5);
  await vi.advanceTimersByTimeAsync(500);
  expect(onRevoked).toHaveBeenCalled();
  (await next).keep();
  const turnedAway = expect(allowance.take(6)).rejects.toThrow("Too many large requests");
  await vi.advanceTimersByTimeAsync(4_500);
  await turnedAway;
});

test("it is refusing from a refusal until the next commit", async () => {
  const queue = new GroupCommit<boolean, boolean>({
    write: async (items) => (items.includes(false) ? Promise.reject(new Error("No.")) : items),
    bytesOf: () => 1,
    maxQueuedBytes: 100_000,
    deadlineMs: 60_000,
  });
  expect(queue.isRefusing).toBe(false);
  await expect(queue.add(false)).rejects.toThrow("No.");
  expect(queue.isRefusing).toBe(true);
  await queue.add(true);
  expect(queue.isRefusing).toBe(false);
});
