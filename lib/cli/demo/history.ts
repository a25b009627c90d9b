import { addSeconds } from "date-fns/addSeconds";
import { differenceInHours } from "date-fns/differenceInHours";
import { startOfMonth } from "date-fns/startOfMonth";
import { subHours } from "date-fns/subHours";
import { subMinutes } from "date-fns/subMinutes";
import { subMonths } from "date-fns/subMonths";
import { subSeconds } from "date-fns/subSeconds";
import pLimit from "p-limit";
import { db } from "@/lib/db/client";
import { queues } from "@/lib/ingest/queues";
import { addPrice } from "@/lib/prices/prices";
import { newPriceSchema } from "@/lib/prices/schemas";
import { startOf } from "@/lib/simulators/dialects/shared";
import type { SimulatedJob } from "@/lib/simulators/types";
import { requireSource } from "@/lib/sources/cache";
import { arrive, createJob, queryOf, reportsStart, SLUGS, type Slug, type Stage } from "./stage";
import {
  between,
  chance,
  completedAt,
  FAILING_MODEL,
  inOutage,
  type Model,
  nextOrder,
  type Order,
  PRICES,
  presentOrder,
  SLOW_MODEL,
  submittedFor,
} from "./workload";

/** The studio has grown quickly over about this many hours. */
const GROWTH_HOURS = 10 * 24;
const BUSIEST_JOBS_PER_HOUR = 14;
const JOBS_AT_ONCE = 50;
const JOBS_PER_CALL = 500;
/** One model was down for an hour, this many hours ago. */
const OUTAGE = { model: "seedance-2", hoursAgo: 53, jobs: 7 } as const;
const PRESENT_SECONDS = 720;
/** The jobs of the last minutes: just enough for the models' health to be judged at once. */
const PRESENT: { model?: Model; jobs: number; newestSecondsAgo: number }[] = [
  { model: FAILING_MODEL, jobs: 10, newestSecondsAgo: 200 },
  { model: SLOW_MODEL, jobs: 5, newestSecondsAgo: 40 },
  { model: "gpt-image-2", jobs: 9, newestSecondsAgo: 35 },
  { model: "seedance-2", jobs: 2, newestSecondsAgo: 50 },
  { jobs: 4, newestSecondsAgo: 60 },
];
/** These hours are made quieter, or the present would tower over them in a chart. */
const LULL_HOURS = 2;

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
  return arrive(slug, stage.simulators[slug].webhook(job, { at }), at, queryOf(job));
}

async function pastJob(stage: Stage, order: Order, at: Date, lostShare = 0): Promise<void> {
  const { slug, fields, ending } = order;
  const { api } = (await requireSource(slug)).provider;
  const job = createJob(stage, slug, { ...fields, createdAt: submittedFor(order, at) });
  if (reportsStart(slug)) await deliverAt(stage, slug, job, startOf(job));
  stage.simulators[slug].end(job, ending, at);

  if (api && chance(lostShare)) return pollAt(stage, slug, job, addSeconds(at, 60));
  await deliverAt(stage, slug, job, at);
  if (api?.hasMoreDetails(job.kind)) await pollAt(stage, slug, job, addSeconds(at, 2));
  if (chance(0.04)) await deliverAt(stage, slug, job, addSeconds(at, 30));
}

/** Busy by day and on weekdays, and growing of late. */
function jobsInHour(start: Date, hoursAgo: number): number {
  const daylight = 0.6 - 0.4 * Math.cos(((start.getHours() - 3) / 24) * 2 * Math.PI);
  const weekday = start.getDay() % 6 === 0 ? 0.6 : 1;
  const growth = 0.15 + 0.85 * Math.exp(-((hoursAgo / GROWTH_HOURS) ** 2));
  const luck = hoursAgo <= LULL_HOURS ? 0.3 : between(0.7, 1.3);
  return Math.floor(BUSIEST_JOBS_PER_HOUR * daylight * weekday * growth * luck + Math.random());
}

/** From the start of last month until now. */
export async function writeHistory(stage: Stage): Promise<void> {
  const limit = pLimit(JOBS_AT_ONCE);
  const now = new Date();
  const jobs: Promise<void>[] = [];
  const end = subSeconds(now, PRESENT_SECONDS);
  for (let hoursAgo = differenceInHours(end, startOfMonth(subMonths(now, 1))); hoursAgo > 0; hoursAgo--) {
    const start = subHours(end, hoursAgo);
    const failures = hoursAgo === OUTAGE.hoursAgo ? OUTAGE.jobs : 0;
    const count = jobsInHour(start, hoursAgo) + failures;
    for (let index = 0; index < count; index++) {
      const order = index < failures ? inOutage(nextOrder(OUTAGE.model)) : nextOrder();
      const at = addSeconds(start, (3600 * (index + Math.random())) / count);
      jobs.push(limit(() => pastJob(stage, order, at, 0.015)));
    }
  }
  // Ends early enough that a job's repeats and polls are also in the past.
  const present = PRESENT.flatMap(({ model, jobs, newestSecondsAgo }) =>
    Array.from({ length: jobs }, (_, index) => ({
      model,
      secondsAgo:
        newestSecondsAgo + ((PRESENT_SECONDS - newestSecondsAgo) * (index + between(0, 0.5))) / jobs,
    })),
  );
  for (const { model, secondsAgo } of present.sort((a, b) => b.secondsAgo - a.secondsAgo)) {
    jobs.push(limit(() => pastJob(stage, presentOrder(model), subSeconds(now, secondsAgo))));
  }
  await Promise.all(jobs);
}

/** Leaves the stored jobs as if the app had named each in `POST /jobs` when it submitted it, as it does from now on. */
export async function announcePastJobs(stage: Stage): Promise<void> {
  const unlabelled = new Set(
    (await db().$queryRaw<{ id: string }[]>`SELECT job_id AS id FROM jobs WHERE metadata IS NULL`).map(
      ({ id }) => id,
    ),
  );
  const jobsOf = (slug: Slug) => [...stage.simulators[slug].jobs.values()];
  for (const slug of SLUGS) {
    const jobs = jobsOf(slug).filter(({ id }) => unlabelled.has(id));
    while (jobs.length > 0) await stage.expectJobs(slug, jobs.splice(0, JOBS_PER_CALL), { late: true });
  }
  // The call cannot be backdated, and a duration counts from it where the provider states no times.
  const submissions = JSON.stringify(
    SLUGS.flatMap(jobsOf).map(({ id, createdAt }) => ({ id, at: createdAt })),
  );
  await db().$executeRaw`
    UPDATE jobs SET expected_at = submission.at FROM json_to_recordset(${submissions}::json) AS submission (id text, at timestamptz)
    WHERE job_id = submission.id AND submitted_at IS NULL`;
}

export async function addPrices(): Promise<void> {
  for (const price of PRICES) await addPrice(newPriceSchema.parse(price));
}

/** One of each kind of job that the pages mark, recent enough to be near the top of the list. */
export async function writeOddJobs(stage: Stage): Promise<void> {
  const { sume, openrouter } = stage.simulators;
  const ago = (minutes: number) => subMinutes(new Date(), minutes);
  const teaser = (minutes: number) => completedAt("product-teaser", ago(minutes));
  const image = (minutes: number) => completedAt("gpt-image-2", ago(minutes));

  await deliverAt(stage, "sume", sume.createJob({ ...teaser(38), ending: "degraded" }), ago(38));
  const overflowed = sume.createJob({ ...teaser(190), overflow: true });
  await deliverAt(stage, "sume", overflowed, ago(190));
  // Or Landfall would fetch its result, and clear the mark, within seconds of getting the key.
  sume.jobs.delete(overflowed.id);

  const conflicting = openrouter.createJob({ ...completedAt("google/veo-3.1", ago(85)), ending: "expired" });
  await deliverAt(stage, "openrouter", conflicting, ago(85));
  await deliverAt(stage, "openrouter", openrouter.end(conflicting, "completed", ago(81)), ago(81));

  const revised = sume.createJob({ ...teaser(21), costFinal: false });
  await deliverAt(stage, "sume", revised, ago(21));
  revised.costFinal = true;
  await deliverAt(stage, "sume", revised, ago(19));

  const retried = sume.createJob(image(8));
  for (const at of [ago(8), ago(7.5), ago(6.5)]) {
    await arrive("sume", sume.webhook(retried, { at: subMinutes(at, 7) }), at, queryOf(retried));
  }
  await deliverAt(stage, "sume", retried, ago(4.5));
  await pollAt(stage, "sume", retried, ago(4.4));

  // These never arrive, so that "Find missed jobs" has something to find.
  for (const minutes of [40, 95, 170]) sume.createJob(image(minutes));
}
