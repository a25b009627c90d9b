import { afterAll, expect, test } from "vitest";
import { SimulatedApp } from "@/lib/simulators/app";
import { Simulator } from "@/lib/simulators/simulator";
import { query } from "@/test/support/database";
import { type Landfall, launchLandfall } from "@/test/support/landfall";

const PATIENCE = { timeout: 50_000, interval: 100 };
const PROVIDERS = ["sume", "openrouter", "replicate", "fal", "openai"] as const;
const ENDINGS = ["completed", "completed", "failed", "completed"] as const;

const closers: (() => Promise<unknown>)[] = [];
afterAll(() => Promise.all(closers.map((close) => close())));

async function launch(databaseUrl?: string): Promise<Landfall> {
  const landfall = await launchLandfall({ databaseUrl });
  closers.push(landfall.kill);
  return landfall;
}

test("with the app down, a third of the webhooks dropped and Landfall killed midway, every expected job reaches the app under one webhook-id", {
  timeout: 180_000,
}, async () => {
  const first = await launch();
  const app = await SimulatedApp.start();
  closers.push(() => app.close());
  app.secret = (await first.api("POST", "/destinations", { name: "App", url: app.url })).body.secret;
  await app.close();

  const sims = await Promise.all(PROVIDERS.map((provider) => Simulator.start(provider)));
  const slugOf = (sim: Simulator) => `${sim.provider}-sim`;
  for (const sim of sims) {
    closers.push(() => sim.close());
    await first.api("POST", "/sources", { slug: slugOf(sim), ...sim.sourceInput(), overdueAfterSeconds: 2 });
  }
  const jobs = Array.from({ length: 90 }, (_, index) => {
    const sim = sims[index % sims.length]!;
    const overflows = sim.provider === "sume" && index % 2 === 0;
    const job = sim.createJob({
      ending: ENDINGS[index % ENDINGS.length],
      ...(overflows && { kind: "run", overflow: true }),
    });
    return { sim, job, order: `order-${index}`, dropped: index % 3 === 0 };
  });
  type Sent = (typeof jobs)[number];
  const send = ({ sim, job }: Sent, to: Landfall) =>
    sim.send(sim.webhook(job), `${to.url}/api/webhooks/${slugOf(sim)}`);

  // The first polls are never answered, so that the kill finds some under way.
  for (const sim of sims) sim.fail("hang", { times: 1, path: /^(?!.*jwks)/ });
  const expected = await first.api(
    "POST",
    "/jobs",
    jobs.map(({ sim, job, order }) => ({
      source: slugOf(sim),
      jobId: job.id,
      model: job.model,
      metadata: { order },
    })),
  );
  expect(expected.status).toBe(200);

  const sent = jobs.filter(({ dropped }) => !dropped);
  await Promise.all(sent.slice(0, 20).map((each) => send(each, first)));
  const isPolling = () => sims.every((sim) => sim.calls.some(({ path }) => !path.includes("jwks")));
  await expect.poll(isPolling, PATIENCE).toBe(true);
  const inFlight = Promise.allSettled(sent.slice(20, 40).map((each) => send(each, first)));
  await first.kill();
  await inFlight;
  for (const sim of sims) sim.mend();

  const second = await launch(first.databaseUrl);
  for (const each of sent.slice(20)) expect((await send(each, second)).status).toBe(200);
  await app.comeUp();

  await expect
    .poll(() => new Set(app.accepted.map(({ json }) => json.data.jobId)).size, PATIENCE)
    .toBe(jobs.length);
  for (const each of jobs.filter(({ dropped }) => dropped)) {
    expect((await send(each, second)).json.verdict).toBe("duplicate");
  }
  await expect
    .poll(() => query(first.databaseUrl, "SELECT FROM forwards WHERE state <> 'delivered'"), PATIENCE)
    .toEqual([]);

  expect(new Set(app.accepted.map(({ id }) => id)).size).toBe(jobs.length);
  for (const { sim, job, order, dropped } of jobs) {
    const forwards = app.accepted.filter(({ json }) => json.data.jobId === job.id);
    expect(new Set(forwards.map(({ id }) => id)).size).toBe(1);
    const { verified, json } = forwards[0]!;
    expect(verified).toBe(true);
    expect(json.data).toMatchObject({
      outcome: job.ending,
      metadata: { order },
      ...(dropped && { via: "poll" }),
    });
    if (job.overflow) {
      expect(json.data.raw.data.id).toBe(job.id);
      expect(json.data.outputs).toMatchObject(job.ending === "completed" ? [{ url: sim.mediaUrl(job) }] : []);
    }
  }
});

test("of two instances behind a dead tunnel, one reads the list, and each job reaches the app once", async () => {
  const env = { LANDFALL_PUBLIC_URL: "https://tunnel.example.test" };
  const first = await launchLandfall({ env });
  const second = await launchLandfall({ env, databaseUrl: first.databaseUrl });
  const webhookUrl = `${env.LANDFALL_PUBLIC_URL}/api/webhooks/replicate`;
  const [app, sim] = await Promise.all([SimulatedApp.start(), Simulator.start("replicate", { webhookUrl })]);
  closers.push(
    first.kill,
    second.kill,
    () => app.close(),
    () => sim.close(),
  );
  sim.showsWebhookUrls = true;
  app.secret = (await first.api("POST", "/destinations", { name: "App", url: app.url })).body.secret;
  await first.api("POST", "/sources", { slug: "replicate", ...sim.sourceInput() });
  const finishedAt = new Date(Date.now() - 180_000);
  const ids = Array.from({ length: 120 }, () => sim.createJob({ ending: "completed", finishedAt }).id);

  await query(first.databaseUrl, "UPDATE list_checks SET since = since - interval '5 min', due_at = now()");
  await expect.poll(() => app.accepted.length, PATIENCE).toBe(ids.length);
  expect(app.accepted.map(({ json }) => json.data.jobId).sort()).toEqual(ids.sort());
  expect(sim.calls.filter(({ path }) => /^\/v1\/predictions(\?|$)/.test(path))).toHaveLength(2);
});
