import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { PROVIDER_NAMES } from "@/lib/providers/registry";
import { SimulatedApp } from "@/lib/simulators/app";
import { Simulator } from "@/lib/simulators/simulator";
import { useBrowser } from "../support/browser";
import { type Landfall, launchLandfall } from "../support/landfall";
import { query } from "../support/postgres";
import { until } from "../support/waiting";
import { LONG, SEED, TIME_LIMIT_MS } from "./scale";

const RUNS = LONG ? 600 : 30;
const PAGES_OPENED = LONG ? 15 : 1;

/** JSON as text, since some of it cannot pass through `JSON.stringify` or a double. */
const oddJson = fc.oneof(
  fc.json({ maxDepth: 3, stringUnit: "binary" }),
  fc.constantFrom(
    '"a\\u0000b"',
    '"\\ud83d"',
    '"../x?y#z%zz"',
    '"=1+1"',
    '"<script>alert(1)</script>"',
    '"javascript:alert(1)"',
    '"https://"',
    '"+275760-09-13T00:00:00Z"',
    '"0000-00-00"',
    "9007199254740993",
    "1e400",
    "-1e-400",
    "-0",
    "1e20",
    '{"__proto__":{"a":1},"toString":null}',
    '"constructor"',
    '{"a":1,"a":2}',
  ),
  fc.constantFrom(600, 70_000).map((length) => JSON.stringify("é".repeat(length))),
  fc
    .tuple(fc.constantFrom(40, 5_000, 100_000), fc.boolean())
    .map(([depth, isList]) =>
      isList ? "[".repeat(depth) + "]".repeat(depth) : `${'{"url":'.repeat(depth)}0${"}".repeat(depth)}`,
    ),
);

const pathsIn = (value: any): string[][] =>
  value && typeof value === "object"
    ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])])
    : [];

/** A real webhook's body, with odd JSON in place of some of its values. */
function spoil(body: Buffer, swaps: [number, string][]): string {
  const json = JSON.parse(body.toString());
  for (const [index, [place]] of swaps.entries()) {
    const paths = pathsIn(json);
    const path = paths[place % paths.length];
    path.slice(0, -1).reduce((parent, key) => parent[key], json)[path.at(-1)!] = `@swap${index}`;
  }
  return JSON.stringify(json).replace(/"@swap(\d)"/g, (_, index) => swaps[index][1]);
}

const headerText = fc.oneof(
  fc.string({ unit: fc.constantFrom(..."0123456789abcdefv1t=,. -+/é\u00ff"), maxLength: 140 }),
  fc.constantFrom(
    "",
    "1e9",
    "-1",
    "9".repeat(400),
    "sume-v1=",
    "t=,v1=",
    "v1,",
    "v1a,AAAA",
    ",".repeat(2000),
  ),
);

const openPage = useBrowser();
let landfall: Landfall;
let app: SimulatedApp;

beforeAll(async () => {
  [landfall, app] = await Promise.all([launchLandfall(), SimulatedApp.start()]);
  app.secret = (await landfall.api("POST", "/destinations", { name: "App", url: app.url })).body.secret;
});
afterAll(() => Promise.all([landfall.stop(), app.close()]));

async function expectServed(path: string) {
  const { status, body } = await landfall.api("GET", path);
  expect(status, `${path.slice(0, 200)}: ${JSON.stringify(body).slice(0, 200)}`).toBe(200);
  return body;
}

describe.each(PROVIDER_NAMES)("%s", { timeout: TIME_LIMIT_MS }, (provider) => {
  const slug = `${provider}-generated`;
  let simulator: Simulator;
  let sent = 0;
  const nextDoor = () => `${sent++ % 2 ? landfall.url : landfall.webhookPortUrl}/api/webhooks/${slug}`;

  beforeAll(async () => {
    simulator = await Simulator.start(provider);
    const { secrets, settings } = simulator.sourceInput();
    await landfall.api("POST", "/sources", { slug, provider, secrets, settings });
  });
  afterAll(() => simulator.close());

  test("any authentic body is stored, and its job and delivery can be read and shown", async () => {
    const swaps = fc.array(fc.tuple(fc.nat(), oddJson), { minLength: 1, maxLength: 3 });
    const ending = fc.constantFrom("completed", "failed", "expired", "degraded");
    const stored: { size: number; pages: string[] }[] = [];
    for (const [end, swapped] of fc.sample(fc.tuple(ending, swaps), { seed: SEED, numRuns: RUNS })) {
      const body = spoil(simulator.webhook(simulator.createJob({ ending: end as any })).body, swapped);
      const { status, json } = await simulator.send(simulator.sign(body), nextDoor());
      expect(status, body.slice(0, 500)).toBe(200);
      const { jobId } = await expectServed(`/deliveries/${json.deliveryId}`);
      if (json.verdict === "unrecognized") continue;
      const path = `/jobs/${slug}/${encodeURIComponent(jobId)}`;
      await expectServed(path);
      stored.push({ size: body.length, pages: [path, `/deliveries/${json.deliveryId}`] });
    }

    const largest = stored.sort((a, b) => b.size - a.size).slice(0, PAGES_OPENED);
    expect(largest).toHaveLength(PAGES_OPENED);
    // Outputs name hosts of their own, and the browser is kept from them.
    const page = await openPage(landfall, {
      allowErrors: /ERR_FAILED|Content Security Policy|status of 409/,
    });
    await page.route(
      (url) => url.origin !== landfall.url,
      (route) => route.abort(),
    );
    for (const path of [`/jobs?source=${slug}`, ...largest.flatMap(({ pages }) => pages)]) {
      expect((await page.goto(path, { waitUntil: "networkidle" }))?.status()).toBe(200);
      expect(await page.getByRole("main").innerText()).toContain(slug);
    }
  });

  test("any signature header is rejected with a reason, and can be diagnosed", async () => {
    for (const [place, text, odd] of fc.sample(fc.tuple(fc.nat(), headerText, oddJson), {
      seed: SEED,
      numRuns: RUNS,
    })) {
      const { headers, body } = simulator.sign(`{"id":${odd}}`);
      const names = Object.keys(headers).filter((name) => name !== "content-type");
      const { status, json } = await simulator.send(
        { headers: { ...headers, [names[place % names.length]]: text }, body },
        nextDoor(),
      );
      expect([status, json.verdict]).toEqual([401, "rejected"]);
      expect((await expectServed(`/deliveries/${json.deliveryId}`)).diagnosis.message).not.toBe("");
    }
  });
});

test("all of it can be listed, summed, exported and forwarded", { timeout: TIME_LIMIT_MS }, async () => {
  for (const path of [
    "/jobs?limit=200",
    "/jobs/histogram",
    "/jobs/filter-values",
    "/overview",
    "/overview/attention",
    "/deliveries?limit=200",
    "/deliveries/groups",
    "/jobs/export?format=csv",
  ]) {
    await expectServed(path);
  }
  const jobs = await query(landfall.databaseUrl, "SELECT outcome FROM jobs");
  const lines = (await expectServed("/jobs/export?format=jsonl")).trimEnd().split("\n");
  expect(lines.map((line: string) => JSON.parse(line)).length).toBe(jobs.length);

  const finished = jobs.filter(({ outcome }) => outcome !== "pending").length;
  await until(
    () => new Set(app.accepted.map(({ json }) => `${json.data.source} ${json.data.jobId}`)).size === finished,
    120_000,
  );
  expect(landfall.output()).not.toContain('"level":"error"');
});
