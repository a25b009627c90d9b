import { setTimeout as sleep } from "node:timers/promises";
import { db, type Queryable } from "@/lib/db/client";
import type { Claim } from "./claim";
import { complain } from "./complain";
import type { Work } from "./work";

export interface Handled<Item, Result> {
  item: Item;
  result: Result;
}

/** Work on the due rows of each destination, source or channel, whose id is the key. */
interface Drain<Item, Result> extends Required<Omit<Work, "run">> {
  /** Up to `limit` due rows that are not among `taken`, most urgent first, and how many may be handled at once. */
  due(id: number, taken: Item[], limit: number): Promise<{ items: Item[]; concurrency: number }>;
  /** Whether the item may start beside these. If not, later ones pass it. */
  fits?(item: Item, underWay: Item[]): boolean;
  /** If this throws, the row stays due. */
  handle(item: Item, lost: AbortSignal): Promise<Result>;
  /** Records results in the order in which they came. It commits only if the key is still ours. */
  settle(client: Queryable, id: number, handled: Handled<Item, Result>[]): Promise<void>;
}

/** Rows are read ahead, so that each can start as another ends. */
const READ_AHEAD = 100;
/** A row that has not started by then is read again, in case it or its settings have changed. */
const READ_VALID_MS = 250;
/** With no backlog, results that come within this time share a commit. */
const GATHER_MS = 25;
/** Under steady traffic, staying is cheaper than claiming the key for each row. */
const LINGER_MS = 250;
const AFTER_FAILURE_MS = 1000;

async function keepDraining<Item, Result>(drain: Drain<Item, Result>, claim: Claim): Promise<void> {
  const id = Number(claim.key);
  const underWay: Item[] = [];
  const handled: Handled<Item, Result>[] = [];
  let waiting: { item: Item; readAt: number }[] = [];
  let concurrency = 1;
  let busyAt = performance.now();
  let hasBacklog = false;
  let hasFailed = false;

  function fail(error: unknown): void {
    hasFailed = true;
    waiting = [];
    complain(drain.name, error);
  }

  function startWaiting(): void {
    const validFrom = claim.carryOn ? performance.now() - READ_VALID_MS : Number.POSITIVE_INFINITY;
    while (waiting[0] && waiting[0].readAt < validFrom) waiting.shift();
    while (underWay.length < concurrency) {
      const index = waiting.findIndex(({ item }) => drain.fits?.(item, underWay) ?? true);
      const [next] = index < 0 ? [] : waiting.splice(index, 1);
      if (!next) return;
      void handle(next.item);
    }
  }

  async function handle(item: Item): Promise<void> {
    underWay.push(item);
    try {
      const result = await drain.handle(item, claim.lost);
      // One that we cut off says nothing of the other side.
      if (!claim.lost.aborted) handled.push({ item, result });
    } catch (error) {
      fail(error);
    }
    underWay.splice(underWay.indexOf(item), 1);
    startWaiting();
    if (waiting.length <= READ_AHEAD / 2) claim.bell.ring();
  }

  /** Returns whether there was anything to record. */
  async function settle(): Promise<boolean> {
    const batch = [...handled];
    if (batch.length === 0) return false;
    await db().$transaction(async (client) => {
      await drain.settle(client, id, batch);
      await claim.fence(client);
    });
    handled.splice(0, batch.length);
    busyAt = performance.now();
    return true;
  }

  async function read(): Promise<void> {
    startWaiting();
    if (!claim.carryOn || waiting.length > READ_AHEAD / 2) return;
    const taken = [...underWay, ...[...waiting, ...handled].map(({ item }) => item)];
    const due = await drain.due(id, taken, READ_AHEAD);
    const readAt = performance.now();
    concurrency = due.concurrency;
    waiting.push(...due.items.map((item) => ({ item, readAt })));
    startWaiting();
    hasBacklog = due.items.length >= READ_AHEAD;
  }

  for (;;) {
    if (hasFailed) await sleep(AFTER_FAILURE_MS);
    hasFailed = false;
    try {
      // In this order, nothing more is read while what has been done cannot be recorded.
      const hasSettled = await settle();
      const isFull = concurrency > 0 && underWay.length >= concurrency;
      if (hasSettled || !isFull) await read();
      if (!hasBacklog) await sleep(GATHER_MS);
    } catch (error) {
      fail(error);
    }
    const isIdle = underWay.length + handled.length === 0;
    if (claim.lost.aborted || (isIdle && (!claim.carryOn || performance.now() - busyAt > LINGER_MS))) return;
    await claim.bell.wait(LINGER_MS);
  }
}

export function drain<Item, Result>(definition: Drain<Item, Result>): Work {
  return { ...definition, run: (claim) => keepDraining(definition, claim) };
}
