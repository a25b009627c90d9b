import { afterEach, describe, expect, test, vi } from "vitest";
import { readBody } from "@/lib/providers/read-body";
import { PROVIDER_NAMES, type ProviderName, providers } from "@/lib/providers/registry";
import { SimulatedApp } from "@/lib/simulators/app";
import { listenOnLoopback } from "@/lib/simulators/loopback";
import { configOf, useSimulators } from "./support";

const simulators = useSimulators();
afterEach(() => {
  for (const simulator of Object.values(simulators)) simulator.mend();
});

const connectionTo = (name: ProviderName, changes = {}): any => ({
  ...configOf(simulators[name]),
  ...changes,
});

function poll(name: ProviderName, job: any, changes = {}): Promise<any> {
  return providers[name].api!.poll(connectionTo(name, changes), {
    jobId: job.id,
    kind: job.kind,
    model: job.model,
  });
}

async function withServer(
  handle: Parameters<typeof listenOnLoopback>[0],
  use: (apiUrl: string) => Promise<void>,
) {
  const server = await listenOnLoopback(handle);
  await use(server.url).finally(server.close);
}

describe.each(PROVIDER_NAMES.filter((name) => providers[name].api))("%s", (name) => {
  const pollable = providers[name].kinds.filter(
    (kind) => !["eval.run", name === "openai" && "video"].includes(kind),
  );

  test.each(pollable)("a polled %s is the event that its webhook is", async (kind) => {
    const simulator = simulators[name];
    for (const ending of ["completed", "failed", "canceled", "expired"] as const) {
      const job = simulator.createJob({ kind });
      expect(await poll(name, job)).toMatchObject({ finished: false });
      const { body, headers } = simulator.webhook(simulator.end(job, ending));
      const { event }: any = readBody(providers[name], body, headers, configOf(simulator));
      const polled = await poll(name, job);
      expect(polled.event).toMatchObject({
        jobId: job.id,
        kind,
        dedupeKey: event.dedupeKey,
        outcome: event.outcome,
      });
      expect(polled.event.outputs).toEqual(expect.arrayContaining(event.outputs));
      if (ending === "failed") expect(polled.event.error.message).toContain(job.error);
    }
  });

  test.each([
    [401, "unauthorized"],
    [403, "forbidden"],
    [404, "not_found"],
    [429, "rate_limited"],
    [500, "unavailable"],
    [503, "unavailable"],
    [400, "refused"],
  ])("a %i is %s, in the provider's words and without the key", async (status, failure) => {
    const simulator = simulators[name];
    simulator.fail(status, { message: `Not with ${simulator.apiKey}`, retryAfterSeconds: 7 });
    await expect(poll(name, simulator.createJob())).rejects.toMatchObject({
      failure,
      status,
      message: expect.stringContaining("Not with [API key]"),
      retryAfterSeconds: status === 429 ? 7 : null,
    });
  });

  test("a hang, a malformed reply and a wrong key are told apart", async () => {
    const job = simulators[name].createJob();
    simulators[name].fail("malformed", { times: 1 });
    await expect(poll(name, job)).rejects.toMatchObject({ failure: "malformed" });
    await expect(poll(name, job, { apiKey: "wrong" })).rejects.toMatchObject({ failure: "unauthorized" });
    simulators[name].fail("hang");
    await expect(poll(name, job, { timeoutMs: 20 })).rejects.toMatchObject({ failure: "timeout" });
  });

  test("an id stays one segment of the URL", async () => {
    const simulator = simulators[name];
    const job = simulator.createJob({ id: "../other?x#y%2e", ending: "completed" });
    expect((await poll(name, job)).event.jobId).toBe(job.id);
    expect(simulator.calls.at(-1)!.path).toMatch(/\/\.\.%2Fother%3Fx%23y%252e$/);
    const calls = simulator.calls.length;
    await expect(poll(name, { ...job, id: ".." })).rejects.toMatchObject({ failure: "refused" });
    expect(simulator.calls).toHaveLength(calls);
  });
});

describe("any call", () => {
  const job = { id: "job_1", kind: "job" };

  test("does not follow a redirect", async () => {
    const calls = simulators.openai.calls.length;
    await withServer(
      (_request, response) => void response.writeHead(307, { location: simulators.openai.url }).end(),
      (apiUrl) => expect(poll("sume", job, { apiUrl })).rejects.toThrow(/307, a redirect/),
    );
    expect(simulators.openai.calls).toHaveLength(calls);
  });

  test("stops reading a reply over 10 MiB", () =>
    withServer(
      (_request, response) => void response.end(Buffer.alloc(11 << 20, " ")),
      (apiUrl) => expect(poll("sume", job, { apiUrl })).rejects.toThrow(/over 10 MiB/),
    ));

  test("takes the wait from the body when no header has it", () =>
    withServer(
      (_request, response) => void response.writeHead(429).end('{"error":{"retry_after_seconds":12}}'),
      (apiUrl) => expect(poll("sume", job, { apiUrl })).rejects.toMatchObject({ retryAfterSeconds: 12 }),
    ));

  test("finds JSON with no status malformed", () =>
    withServer(
      (_request, response) => void response.end("{}"),
      (apiUrl) => expect(poll("sume", job, { apiUrl })).rejects.toMatchObject({ failure: "malformed" }),
    ));

  test("does not quote a key that cannot be a header", async () => {
    const error = await poll("sume", job, { apiKey: "top\nsecret" }).catch((thrown) => thrown);
    expect(error.failure).toBe("unauthorized");
    expect(error.message).not.toContain("secret");
  });
});

describe("Sume", () => {
  const api = providers.sume.api!;

  test("has no cost until it is final", async () => {
    const job = simulators.sume.createJob({ ending: "completed", costUsd: 0.07, costFinal: false });
    expect(await poll("sume", job)).toMatchObject({
      costFinal: false,
      event: { costUsd: null, model: job.model },
    });
    job.costFinal = true;
    expect(await poll("sume", job)).toMatchObject({ costFinal: true, event: { costUsd: 0.07 } });
  });

  test("fills an overflowed run from its receipt", async () => {
    const run = simulators.sume.createJob({ kind: "run", ending: "degraded", overflow: true });
    const { event } = await poll("sume", { id: run.id, kind: null });
    expect(event).toMatchObject({
      kind: "run",
      degraded: true,
      overflow: false,
      outputs: [{ kind: "image" }],
    });
  });

  test.each([
    ["job", "jobs"],
    ["run", "format-runs"],
  ])("redelivers a %s", async (kind, route) => {
    const receiver = await SimulatedApp.start();
    const job = simulators.sume.createJob({ kind, ending: "completed", webhookUrl: receiver.url });
    await api.redeliver!(connectionTo("sume"), { jobId: job.id, kind: null, model: null });
    expect(simulators.sume.calls.at(-1)).toMatchObject({
      method: "POST",
      path: `/v1/${route}/${job.id}/webhook/redeliver`,
    });
    await vi
      .waitFor(() => expect(receiver.received[0]?.body).toContain(job.id))
      .finally(() => receiver.close());
  });

  test("lists every job once, a page at a time", async () => {
    simulators.sume.jobs.clear();
    const made = Array.from({ length: 230 }, (_, index) =>
      simulators.sume.createJob({
        ending: index % 2 ? "failed" : null,
        webhookUrl: index % 3 ? "https://a.test" : null,
      }),
    );
    const listed = [];
    let cursor = null;
    do {
      const page = await api.list!.page(connectionTo("sume"), cursor);
      listed.push(...page.jobs);
      cursor = page.nextCursor;
    } while (cursor);
    expect(listed.reverse()).toMatchObject(
      made.map((job) => ({
        jobId: job.id,
        finishedAt: job.finishedAt,
        mayWantWebhook: job.webhookUrl !== null,
      })),
    );
  });
});

describe("keyed downloads", () => {
  test.each([
    ["https://openrouter.ai", "https://openrouter.ai/api/v1/videos/a/content?index=0", true],
    ["https://openrouter.ai", "https://eu.openrouter.ai/api/v1/videos/a/content", true],
    ["https://openrouter.ai", "http://openrouter.ai/api/v1/videos/a/content", false],
    ["https://openrouter.ai", "https://openrouter.ai.example.test/api/v1/videos/a/content", false],
    ["https://openrouter.ai", "https://openrouter.ai/api/v1/keys", false],
    ["https://gateway.example.test", "https://openrouter.ai/api/v1/videos/a/content", false],
  ])("a key entered for %s may go to %s: %s", (apiUrl, url, allowed) => {
    const headers = providers.openrouter.api!.downloadHeaders!(
      { apiUrl, apiKey: "k", settings: {} },
      new URL(url),
    );
    expect(headers).toEqual(allowed ? { authorization: "Bearer k" } : null);
  });

  test.each([
    ["openrouter", "video"],
    ["openai", "batch"],
  ] as const)("%s serves a range of a %s's output to the key alone", async (name, kind) => {
    const { event } = await poll(name, simulators[name].createJob({ kind, ending: "completed" }));
    const url = new URL(
      event.outputs.map((output) => output.alternate ?? output).find((link) => link.needsKey).url,
    );
    const headers = { ...providers[name].api!.downloadHeaders!(connectionTo(name), url), range: "bytes=4-7" };
    const response = await fetch(url, { headers });
    expect([response.status, (await response.arrayBuffer()).byteLength]).toEqual([206, 4]);
    expect((await fetch(url)).status).toBe(401);
  });
});

test("fal polls only a job that names its model, by the model's owner and app", async () => {
  for (const model of [null, "flux", "../.."]) {
    expect(providers.fal.api!.whyNotPollable({ jobId: "a", kind: null, model })).toMatch(/model/);
  }
  const job = simulators.fal.createJob({ ending: "completed", model: "fal-ai/flux/dev/image-to-image" });
  expect((await poll("fal", job)).event.outcome).toBe("completed");
  expect(simulators.fal.calls.at(-1)!.path).toBe(`/fal-ai/flux/requests/${job.id}`);
});

test("OpenAI says why a response is incomplete, and why an eval run cannot be polled", async () => {
  const { id } = simulators.openai.createJob({ ending: "degraded" });
  expect((await poll("openai", { id, kind: null })).event).toMatchObject({
    outcome: "completed",
    degraded: true,
    model: "gpt-5",
    error: { code: "max_output_tokens" },
  });
  expect(providers.openai.api!.whyNotPollable({ jobId: "evalrun_1", kind: null, model: null })).toMatch(
    /eval run/,
  );
});

test("an OpenRouter batch too large to read is found in the list", () =>
  withServer(
    ({ url }, response) => {
      const listed = url!.includes("after=batch_new")
        ? { id: "batch_big", status: "completed" }
        : { id: "batch_new" };
      response.end(url!.includes("?") ? JSON.stringify({ data: [listed] }) : Buffer.alloc(11 << 20, " "));
    },
    async (apiUrl) => {
      const { event } = await poll("openrouter", { id: "batch_big", kind: null }, { apiUrl });
      expect(event).toMatchObject({ kind: "batch", outcome: "completed", dedupeKey: "batch_big-completed" });
    },
  ));
