import { addSeconds } from "date-fns/addSeconds";
import { subHours } from "date-fns/subHours";
import { subMinutes } from "date-fns/subMinutes";
import pLimit from "p-limit";
import { queues } from "@/lib/ingest/queues";
import type { SimulatedJob } from "@/lib/simulators/types";
import { requireSource } from "@/lib/sources/cache";
import { arrive, SLUGS, type Slug, type Stage } from "./stage";
import { between, chance, nextOrder } from "./workload";

const DAYS = 28;
const BUSIEST_JOBS_PER_HOUR = 7;
const JOBS_AT_ONCE = 50;
const JOBS_PER_CALL = 500;
/** For two hours this many hours ago, most jobs failed. */
const OUTAGE_HOURS_AGO = 53;

/** Stores what a poll at that time would have. */
async function pollAt(stage: Stage, slug: Slug, { id, kind, model }: SimulatedJob, at: Date): Promise<void> {
  const source = await requireSource(slug);
  const { url, apiKey } = stage.simulators[slug];
  const result = await source.provider.api?.poll(
    { apiUrl: url, apiKey, settings: source.settings },
    { jobId: id, kind, model },
  );
  if (!result?.finished) return;
  await queues.arrivals.add({
    source,
    poll: { body: result.body, at },
    reading: { ok: true, event: result.event },
  });
}

export function deliverAt(stage: Stage, slug: Slug, job: SimulatedJob, at: Date): Promise<void> {
  return arrive(slug, stage.simulators[slug].webhook(job, { at }), at);
}

async function pastJob(stage: Stage, at: Date, inOutage: boolean): Promise<void> {
  const { slug, fields, ending } = nextOrder();
  const simulator = stage.simulators[slug];
  const { api, events } = (await requireSource(slug)).provider;
  const job = simulator.createJob({ ...fields, createdAt: addSeconds(at, -between(8, 240)) });
  if ([...events.values()].includes("pending")) await deliverAt(stage, slug, job, job.createdAt);
  if (inOutage && chance(0.7)) {
    job.error = "The upstream model is overloaded. Try again later.";
    simulator.end(job, "failed", at);
  } else {
    simulator.end(job, ending, at);
  }

  const webhookWasLost = api && chance(0.015);
  if (webhookWasLost) return pollAt(stage, slug, job, addSeconds(at, 60));
  await deliverAt(stage, slug, job, at);
  if (api?.hasMoreDetails(job.kind)) await pollAt(stage, slug, job, addSeconds(at, 2));
  if (chance(0.04)) await deliverAt(stage, slug, job, addSeconds(at, 30));
}

/** Busy by day and on weekdays, and growing. */
function jobsInHour(start: Date, hoursAgo: number): number {
  const daylight = 0.6 - 0.4 * Math.cos(((start.getHours() - 3) / 24) * 2 * Math.PI);
  const weekday = start.getDay() % 6 === 0 ? 0.6 : 1;
  const growth = 1 - 0.7 * Math.sqrt(hoursAgo / (DAYS * 24));
  return Math.round(BUSIEST_JOBS_PER_HOUR * daylight * weekday * growth * between(0.4, 1.6));
}

export async function writeHistory(stage: Stage): Promise<void> {
  const limit = pLimit(JOBS_AT_ONCE);
  // Ends early enough that a job's repeats and polls are also in the past.
  const end = subMinutes(new Date(), 2);
  const jobs: Promise<void>[] = [];
  for (let hoursAgo = DAYS * 24; hoursAgo > 0; hoursAgo--) {
    const start = subHours(end, hoursAgo);
    const inOutage = hoursAgo === OUTAGE_HOURS_AGO || hoursAgo === OUTAGE_HOURS_AGO - 1;
    for (let left = jobsInHour(start, hoursAgo) + (inOutage ? 6 : 0); left > 0; left--) {
      jobs.push(limit(() => pastJob(stage, addSeconds(start, between(0, 3600)), inOutage)));
    }
  }
  await Promise.all(jobs);

  for (const slug of SLUGS) {
    const past = [...stage.simulators[slug].jobs.values()];
    while (past.length > 0) await stage.expectJobs(slug, past.splice(0, JOBS_PER_CALL));
  }
}

/** One of each kind of job that the pages mark, recent enough to be near the top of the list. */
export async function writeOddJobs(stage: Stage): Promise<void> {
  const { sume, openrouter } = stage.simulators;
  const ago = (minutes: number) => subMinutes(new Date(), minutes);
  const teaser = {
    kind: "run",
    model: "product-teaser",
    media: "video",
    costUsd: 1.6,
    hasPoster: true,
  } as const;

  await deliverAt(
    stage,
    "sume",
    sume.createJob({ ...teaser, ending: "degraded", finishedAt: ago(6) }),
    ago(6),
  );
  const overflowed = sume.createJob({ ...teaser, ending: "completed", overflow: true, finishedAt: ago(14) });
  await deliverAt(stage, "sume", overflowed, ago(14));
  // Or Landfall would fetch its result, and clear the mark, within seconds of getting the key.
  sume.jobs.delete(overflowed.id);

  const conflicting = openrouter.createJob({ costUsd: 2.4, ending: "expired", finishedAt: ago(25) });
  await deliverAt(stage, "openrouter", conflicting, ago(25));
  await deliverAt(stage, "openrouter", openrouter.end(conflicting, "completed", ago(21)), ago(21));

  const revised = sume.createJob({ ...teaser, ending: "completed", costFinal: false, finishedAt: ago(11) });
  await deliverAt(stage, "sume", revised, ago(11));
  revised.costFinal = true;
  await deliverAt(stage, "sume", revised, ago(9));

  const retried = sume.createJob({ ending: "completed", finishedAt: ago(8) });
  for (const at of [ago(8), ago(7.5), ago(6.5)]) {
    await arrive("sume", sume.webhook(retried, { at: subMinutes(at, 7) }), at);
  }
  await deliverAt(stage, "sume", retried, ago(4.5));
  await pollAt(stage, "sume", retried, ago(4.4));

  // These never arrive, so that "Find missed jobs" has something to find.
  for (const minutes of [40, 95, 170]) sume.createJob({ ending: "completed", finishedAt: ago(minutes) });
}
