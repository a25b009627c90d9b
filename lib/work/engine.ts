import { setTimeout as sleep } from "node:timers/promises";
import { fromPrisma, type Job, PgBoss } from "pg-boss";
import { log } from "@/lib/common/log";
import { enginePool, inBackground, type Queryable } from "@/lib/db/client";
import { Claim, HEARTBEAT_LIMIT_SECONDS } from "./claim";
import { complain } from "./complain";
import { bellOf, wake } from "./wake";
import type { Work } from "./work";

const QUEUE = "work";
const HEARTBEAT_MS = 3000;
/** Wake-ups that follow closely share one look. */
const LOOK_GAP_MS = 50;
const STOP_GRACE_MS = 3000;
const DAY_SECONDS = 86_400;

type Ticket = Job<{ name: string; key: string }>;

async function startBoss(): Promise<PgBoss> {
  const boss = new PgBoss({
    db: { executeSql: (text, values) => enginePool().query(text, values) },
    schema: "landfall_work",
    // By default a dead process's keys are noticed only after a minute.
    superviseIntervalSeconds: 5,
    monitorIntervalSeconds: 4,
    maintenanceIntervalSeconds: 60,
    // Each of these would cost an idle instance queries, for features that are not used.
    flowIntervalSeconds: 3600,
    schedule: false,
    registerInstance: false,
    monitorVacuum: false,
    reindex: false,
    openTelemetry: { enabled: false },
  });
  boss.on("error", (error) => complain("engine", error));
  boss.on("warning", ({ message }) => log().debug(message));
  await boss.start();
  // Stately: for each key, one job can be active and one can wait. A failed one is replaced at the next look.
  await boss.createQueue(QUEUE, {
    policy: "stately",
    retryLimit: 0,
    heartbeatSeconds: HEARTBEAT_LIMIT_SECONDS,
    expireInSeconds: 14 * DAY_SECONDS,
  });
  return boss;
}

/** Runs the work, beside any number of other instances, and returns the way to stop it. */
export async function startEngine(works: Work[]): Promise<() => Promise<void>> {
  const boss = await startBoss();
  const claimed = new Map<string, { job: Ticket; claim: Claim; ended: Promise<void> }>();
  let isStopping = false;

  async function runToEnd(job: Ticket, claim: Claim): Promise<void> {
    const { name, key } = job.data;
    const work = works.find((each) => each.name === name);
    await work?.run(claim).catch((error) => complain(name, error));
    claim.lose();
    await boss.complete(QUEUE, job).catch((error) => complain("engine", error));
    if (claimed.get(`${name}:${key}`)?.job === job) claimed.delete(`${name}:${key}`);
    // The key fell due again as this was ending.
    if (claim.bell.hasRung) wake(name);
  }

  /** `fetch` rather than `work`, whose fixed number of workers a few hanging destinations would fill. */
  async function claimWaiting(): Promise<void> {
    const askedAt = performance.now();
    for (const job of await boss.fetch<Ticket["data"]>(QUEUE, { batchSize: 1000 })) {
      const isStillActive = async (client: Queryable) =>
        (await boss.touch(QUEUE, job, { db: fromPrisma(client) })).affected > 0;
      const claim = new Claim(job.data.key, isStillActive);
      claim.confirm(askedAt);
      if (isStopping) claim.stop();
      claimed.set(`${job.data.name}:${job.data.key}`, { job, claim, ended: runToEnd(job, claim) });
    }
  }

  async function look({ name, everyMs, dueKeys }: Work): Promise<void> {
    const seconds = Math.ceil(everyMs / 1000);
    const jobs = [];
    for (const key of (await dueKeys?.()) ?? [""]) {
      const singletonKey = `${name}:${key}`;
      const running = claimed.get(singletonKey);
      // A period's job is kept until the period is over, so that no other instance can add a second.
      const once = { singletonSeconds: dueKeys ? undefined : seconds, deleteAfterSeconds: seconds };
      if (running) running.claim.bell.ring();
      else jobs.push({ data: { name, key: String(key) }, singletonKey, ...once });
    }
    if (jobs.length === 0) return;
    await boss.insert(QUEUE, jobs);
    await claimWaiting();
  }

  async function keepLooking(work: Work): Promise<void> {
    while (!isStopping) {
      await look(work).catch((error) => complain(work.name, error));
      await sleep(LOOK_GAP_MS);
      if (!isStopping) await bellOf(work.name).wait(work.everyMs - LOOK_GAP_MS);
    }
  }

  async function beat(): Promise<void> {
    const sentAt = performance.now();
    const beating = [...claimed.values()].filter(({ claim }) => !claim.lost.aborted);
    if (beating.length === 0) return;
    const jobs = beating.map(({ job }) => job);
    const { settled = [] } = await boss.touch(QUEUE, jobs);
    for (const { job, claim } of beating) {
      if (settled.includes(job.id)) claim.confirm(sentAt);
      else claim.lose();
    }
  }

  const looking = inBackground(() => works.map(keepLooking));
  const heartbeats = setInterval(() => beat().catch((error) => complain("engine", error)), HEARTBEAT_MS);

  return async () => {
    isStopping = true;
    for (const { name } of works) wake(name);
    for (const { claim } of claimed.values()) claim.stop();
    const cutOff = setTimeout(() => {
      for (const { claim } of claimed.values()) claim.lose();
    }, STOP_GRACE_MS);
    await Promise.all(looking);
    await Promise.all([...claimed.values()].map(({ ended }) => ended));
    clearTimeout(cutOff);
    clearInterval(heartbeats);
    await boss.stop({ graceful: false });
  };
}
