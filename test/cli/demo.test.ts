import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { chmod } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startOfMonth } from "date-fns/startOfMonth";
import { subDays } from "date-fns/subDays";
import { subMonths } from "date-fns/subMonths";
import { afterAll, beforeAll, expect, test } from "vitest";
import { REJECTION_REASONS } from "@/lib/common/words";
import { PROVIDER_NAMES } from "@/lib/providers/registry";
import { build } from "@/scripts/build-steps.js";
import { spawnCommand } from "../support/command";
import { until } from "../support/waiting";

const scratch = mkdtempSync(join(tmpdir(), "landfall-test-"));
let demo: ReturnType<typeof spawnCommand>;
let origin: string;
let cookie: string;
let startedAt: Date;

async function api(path: string, body?: unknown, method = body ? "POST" : "GET") {
  const headers = { cookie, origin, "content-type": "application/json" };
  const response = await fetch(`${origin}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
  expect(response.ok, `${path}: ${response.status}`).toBe(true);
  return response.json();
}

beforeAll(async () => {
  await build();
  // As root, Postgres runs as another user, who has to pass through this folder.
  await chmod(scratch, 0o755);
  const usersOwn = {
    DATABASE_URL: "postgresql://nobody@/none?host=/nonexistent",
    SUME_WEBHOOK_SECRET: "a-real-secret",
  };
  startedAt = new Date();
  demo = spawnCommand(["demo"], { env: { TMPDIR: scratch, ...usersOwn } });
  const [link] = await demo.printed(/http:\S+token=\S+(?=\n)/);
  origin = new URL(link).origin;
  const signedIn = await fetch(link, { redirect: "manual" });
  cookie = signedIn.headers
    .getSetCookie()
    .map((each) => each.split(";")[0])
    .join("; ");
});

afterAll(async () => {
  demo?.child.kill();
  await demo?.ended;
  rmSync(scratch, { recursive: true, force: true });
});

async function expectTwoConcerns() {
  const { data: concerns } = await api("/overview/attention");
  expect(concerns.map(({ title }) => title).sort()).toEqual([
    expect.stringContaining("minimax/video-01"),
    expect.stringContaining("sume-staging"),
  ]);
}

test("it opens on a healthy business, with two things to look into", async () => {
  await expectTwoConcerns();
  const { total } = await api("/overview");
  expect(total.successRate).toBeGreaterThan(0.95);
});

test("its newest jobs' files are kept, with thumbnails", async () => {
  const { data: jobs } = await api(`/jobs?outcome=completed&limit=80&to=${startedAt.toISOString()}`);
  const outputs = jobs.flatMap((job) => job.outputs);
  expect(new Set(outputs.map(({ file }) => file?.state))).toEqual(new Set(["kept"]));
  expect(outputs.some(({ kind }) => kind === "video") && outputs.some(({ role }) => role === "side")).toBe(
    true,
  );
  const { file } = outputs.find(({ kind }) => kind === "image");
  expect((await fetch(`${file.url}?thumbnail`)).headers.get("content-type")).toBe("image/webp");
});

test("the link signs in to a history from every provider, whose previews load", async () => {
  const { data: sources } = await api("/sources");
  const connected = sources.filter((source) => source.connected).map((source) => source.provider);
  expect(connected.sort()).toEqual([...PROVIDER_NAMES].sort());

  const { data: jobs } = await api("/jobs?source=replicate&outcome=completed&limit=1");
  const { outputs } = await api(`/jobs/replicate/${jobs[0].jobId}`);
  expect((await fetch(outputs[0].url)).headers.get("content-type")).toMatch(/^(image|audio|video)\//);
});

test("a customer's videos of the past week can be found and played", async () => {
  const from = subDays(new Date(), 7).toISOString();
  const to = subDays(new Date(), 1).toISOString();
  const { data: jobs } = await api(`/jobs?q=customer:acme&outcome=completed&from=${from}&to=${to}&limit=200`);
  const videos = jobs.filter(({ outputs }) => outputs[0]?.kind === "video");
  expect(videos.length).toBeGreaterThan(3);
  for (const { metadata, via, durationSeconds, outputs } of videos) {
    expect(metadata).toEqual({ customer: "acme", order: expect.stringMatching(/^order-/) });
    // A poll of an OpenRouter video does not tell when it ended.
    if (via === "webhook") expect(durationSeconds).toBeGreaterThan(0);
    const video = await fetch(outputs[0].file?.url ?? outputs[0].url);
    expect([video.headers.get("content-type"), (await video.arrayBuffer()).byteLength > 0]).toEqual([
      "video/mp4",
      true,
    ]);
  }
});

test("last month has a cost or an estimate for every customer, and for every model but one", async () => {
  const to = startOfMonth(new Date());
  const lastMonth = `from=${subMonths(to, 1).toISOString()}&to=${to.toISOString()}`;
  const withoutAmount = async (by: string) => {
    const { data: rows } = await api(`/usage?by=${by}&${lastMonth}`);
    expect(rows.length).toBeGreaterThan(5);
    return rows
      .filter((row) => row.group[by] && row.completed > 0 && !row.costUsd && !row.estimatedUsd)
      .map(({ group }) => group[by]);
  };
  expect(await withoutAmount("metadata.customer")).toEqual([]);
  expect(await withoutAmount("model")).toEqual(["meta/musicgen"]);
});

test("one model is failing now, and another is slow", async () => {
  const troubled = async () =>
    (await api("/overview/health")).models.flatMap(({ model, status }) =>
      /failing|slow/.test(status) ? `${model} ${status}` : [],
    );
  expect(await troubled()).toEqual(
    expect.arrayContaining(["minimax/video-01 failing", "black-forest-labs/flux-schnell slow"]),
  );
});

test.each(["degraded", "conflicting", "overflow"])("a recent job is marked %s", async (mark) => {
  expect((await api("/jobs?limit=200")).data.some((job) => job[mark])).toBe(true);
});

test("an earlier alert has cleared, and its rejections have been recovered", async () => {
  const { data: alerts } = await api("/alerts");
  expect(alerts.filter(({ title }) => title.includes("replicate")).some(({ clearedAt }) => clearedAt)).toBe(
    true,
  );
  const { data: jobs } = await api("/jobs?source=replicate&outcome=completed&limit=200");
  expect(jobs.filter(({ retries }) => retries > 0)).toHaveLength(5);
});

test("it holds every kind of rejection, and the printed secret recovers one", async () => {
  const { data: rejected } = await api("/deliveries?verdict=rejected&limit=200");
  expect(new Set(rejected.map(({ reason }) => reason))).toEqual(new Set(REJECTION_REASONS));

  await expectTwoConcerns();
  await api("/sources/sume-staging", { secrets: demo.text.stdout.match(/whsec_\w+/) }, "PATCH");
  const { id } = rejected.find(({ reason }) => reason === "no_secret");
  expect((await api(`/deliveries/${id}/recover`, {})).verdict).toBe("accepted");
});

test("Redeliver brings a past job's event again", async () => {
  const { data: jobs } = await api("/jobs?source=sume&outcome=failed&limit=1");
  const path = `/jobs/sume/${jobs[0].jobId}`;
  await api(`${path}/redeliver`, {});
  expect(await until(async () => (await api(path)).duplicates > jobs[0].duplicates)).toBe(true);
});

test("Ctrl-C leaves nothing behind", async () => {
  expect(readdirSync(scratch).filter((name) => name.startsWith("landfall-"))).toHaveLength(1);
  demo.child.kill("SIGINT");
  expect((await demo.ended).code).toBe(0);
  expect(readdirSync(scratch).filter((name) => name.startsWith("landfall-"))).toEqual([]);
});
