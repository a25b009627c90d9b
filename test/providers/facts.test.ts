import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PROVIDER_NAMES, type ProviderName, providers } from "@/lib/providers/registry";
import { MAX_PROMPT_LENGTH, readPrompt } from "@/lib/providers/shared/fields";
import type { Cause } from "@/lib/simulators/types";
import { type Canned, configOf, read, useCannedReplies, useSimulators } from "./support";

const simulators = useSimulators();
const poll = useCannedReplies();

const at = (seconds: number) => new Date(Date.UTC(2027, 0, 2, 8, 0, seconds));
const unix = (seconds: number) => at(seconds).getTime() / 1000;
const NONE = { prompt: null, submittedAt: null, startedAt: null, endedAt: null, computeSeconds: null };
const factsOf = (event: any) => Object.fromEntries(Object.keys(NONE).map((name) => [name, event[name]]));
const prompt = "A kite";
const TIMES = { submittedAt: at(0), startedAt: at(148), endedAt: at(320) };

describe("in the shapes that the vendors document", () => {
  const prediction = {
    id: "j1",
    status: "succeeded",
    input: { prompt, negative_prompt: "Rain" },
    created_at: "2027-01-02T08:00:00.000123Z",
    started_at: at(148),
    completed_at: at(320),
    metrics: { predict_time: 171.5, total_time: 320 },
  };
  const refusal = (problem: object) => ({
    request_id: "j1",
    status: "ERROR",
    payload: { detail: [problem] },
  });
  const own = { id: "j1", prompt, created_at: at(0), started_at: at(148), completed_at: at(320) };

  test.each<[string, ProviderName, object, object]>([
    ["a finished prediction has all", "replicate", prediction, { prompt, ...TIMES, computeSeconds: 171.5 }],
    [
      "a running one has no end",
      "replicate",
      { ...prediction, status: "processing" },
      { prompt, ...TIMES, endedAt: null },
    ],
    [
      "odd values lose only themselves",
      "replicate",
      { ...prediction, input: { prompt: [prompt] }, started_at: 0, metrics: { predict_time: 1e12 } },
      { ...TIMES, startedAt: null },
    ],
    [
      "a run's times are its receipt's, not its envelope's",
      "sume",
      {
        run_id: "j1",
        outcome: "ok",
        created_at: at(999),
        payload: { created_at: at(0), completed_at: at(320) },
      },
      { ...TIMES, startedAt: null },
    ],
    [
      "a Sume event's time is none of the job's",
      "sume",
      { event: "job.failed", job_id: "j1", created_at: at(9) },
      {},
    ],
    [
      "nor is OpenRouter's, nor its link's end",
      "openrouter",
      { type: "video.generation.completed", created_at: at(9), data: { id: "j1", expires_at: unix(999) } },
      {},
    ],
    ["nor is OpenAI's", "openai", { type: "batch.completed", created_at: unix(9), data: { id: "j1" } }, {}],
    [
      "a fal result has its prompt, and timings that are not the run's",
      "fal",
      { request_id: "j1", status: "OK", payload: { prompt, timings: { inference: 0.3 } } },
      { prompt },
    ],
    ["a refusal echoes the prompt", "fal", refusal({ loc: ["body", "prompt"], input: prompt }), { prompt }],
    ["or the whole input", "fal", refusal({ loc: ["body"], input: { prompt } }), { prompt }],
    ["or another field", "fal", refusal({ loc: ["body", "image_url"], input: "a.png" }), {}],
    [
      "a standard sender's are under data",
      "standard",
      { type: "job.completed", created_at: at(999), data: { ...own, compute_seconds: "12.5" } },
      { prompt, ...TIMES, computeSeconds: 12.5 },
    ],
    [
      "and not in its envelope",
      "standard",
      { type: "job.completed", created_at: at(9), data: { id: "j1" } },
      {},
    ],
  ])("%s", (_, name, body, facts) => {
    expect(factsOf(read(name, body))).toEqual({ ...NONE, ...facts });
  });

  test("a standard sender's fields can be named, and the event's time is not also the submission", () => {
    const body = {
      type: "job.completed",
      data: { id: "j1", created_at: at(320), text: prompt, t0: unix(0) },
    };
    expect(read("standard", body, { timeField: "data.created_at" }).submittedAt).toBeNull();
    const named = read("standard", body, { promptField: "data.text", submittedField: "data.t0" });
    expect(factsOf(named)).toEqual({ ...NONE, prompt, submittedAt: at(0) });
  });

  const sume = (job: object): Canned[] => [
    [200, { data: { sume_status: "completed", terminal: true } }],
    [200, { data: { job: { created_at: at(0), updated_at: at(323), input: { prompt }, ...job } } }],
  ];
  const openai = (job: object): Canned[] => [
    [200, { created_at: unix(0), expires_at: unix(86_400), ...job }],
  ];
  const UNQUEUED = { ...TIMES, startedAt: null };

  test.each<[ProviderName, string, Canned[], object]>([
    [
      "sume",
      "job",
      sume({ status: "completed", started_at: at(148), completed_at: at(320) }),
      { prompt, ...TIMES },
    ],
    [
      "sume",
      "job",
      sume({ status: "canceled", started_at: null, canceled_at: at(320) }),
      { prompt, ...UNQUEUED },
    ],
    ["replicate", "prediction", [[200, prediction]], { prompt, ...TIMES, computeSeconds: 171.5 }],
    [
      "openrouter",
      "batch",
      [[200, { status: "completed", created_at: unix(0), finalized_at: unix(320) }]],
      UNQUEUED,
    ],
    ["openrouter", "video", [[200, { status: "completed", expires_at: unix(999) }]], {}],
    [
      "openai",
      "batch",
      openai({
        status: "cancelled",
        in_progress_at: unix(148),
        cancelling_at: unix(200),
        cancelled_at: unix(320),
      }),
      TIMES,
    ],
    [
      "openai",
      "response",
      openai({ status: "completed", completed_at: unix(320), prompt: { id: "p1" } }),
      UNQUEUED,
    ],
    ["openai", "response", openai({ status: "failed", completed_at: null }), { submittedAt: at(0) }],
    ["openai", "fine_tuning.job", openai({ status: "succeeded", finished_at: unix(320) }), UNQUEUED],
    [
      "openai",
      "video",
      openai({ status: "completed", completed_at: unix(320), prompt }),
      { prompt, ...UNQUEUED },
    ],
  ])("a poll of %s for a %s, and its kept reply, have its facts (%#)", async (name, kind, replies, facts) => {
    const { event, body } = await poll(name, kind, ...replies);
    expect(factsOf(event)).toEqual({ ...NONE, ...facts });
    const kept = providers[name].api!.factsInReply(JSON.parse(body));
    expect(factsOf({ ...NONE, ...kept })).toEqual(factsOf(event));
  });

  test("fal's status has the seconds of compute, and its result says whether to retry", async () => {
    const status: Canned = [200, { status: "COMPLETED", metrics: { inference_time: 2.5 } }];
    const { event } = await poll("fal", "request", status, [200, { prompt, timings: { inference: 0.3 } }]);
    expect(factsOf(event)).toEqual({ ...NONE, prompt, computeSeconds: 2.5 });
    const failure = { detail: [{ msg: "No answer", type: "downstream_service_error" }] };
    const failed = await poll("fal", "request", status, [400, failure, { "x-fal-retryable": "false" }]);
    expect(failed.event.error).toMatchObject({ category: "provider_error", retryable: false });
  });
});

test("a prompt is stored as Postgres can hold it, and shows where it was cut", () => {
  expect(readPrompt(" \0A kite\nover the sea\ud800 ")).toBe("A kite\nover the sea\ufffd");
  expect(readPrompt(" \n")).toBeNull();
  const whole = "a".repeat(MAX_PROMPT_LENGTH);
  expect(readPrompt(whole)).toBe(whole);
  expect(readPrompt(`${whole}a`)).toBe(`${whole.slice(1)}…`);
  expect(readPrompt(`${whole.slice(2)}🪁🪁`)).toBe(`${whole.slice(2)}…`);
});

test("a kept reply of any shape can be read", () => {
  fc.assert(
    fc.property(fc.jsonValue(), (json) => {
      for (const { api } of Object.values(providers)) expect(() => api?.factsInReply(json)).not.toThrow();
    }),
    { seed: 20270106 },
  );
});

describe.each(PROVIDER_NAMES)("%s's simulator", (name) => {
  /** The webhook's event, and the poll's where Landfall would make one. */
  async function readings(fields: object) {
    const simulator = simulators[name];
    const job = simulator.createJob({
      prompt,
      createdAt: at(0),
      queuedSeconds: 148,
      finishedAt: at(320),
      ...fields,
    });
    const event = read(name, String(simulator.webhook(job).body));
    const { api } = providers[name];
    if (!api?.hasMoreDetails(event.kind, event)) return [event];
    const ref = { jobId: job.id, kind: job.kind, model: job.model };
    const polled: any = await api.poll(configOf(simulator) as any, ref);
    return [event, polled.event];
  }

  test("gives the facts that the provider has, by a poll where the webhook lacks them", async () => {
    const expected = {
      sume: { prompt, ...TIMES },
      openrouter: {},
      replicate: { prompt, ...TIMES, computeSeconds: 172 },
      fal: { prompt, computeSeconds: 172 },
      openai: { ...TIMES, startedAt: null },
      standard: { prompt, ...TIMES },
    }[name];
    expect(factsOf((await readings({ ending: "completed" })).at(-1))).toEqual({ ...NONE, ...expected });
  });

  test.each<Cause>([
    "content_policy",
    "invalid_input",
    "rate_limited",
    "billing",
    "timeout",
    "provider_error",
  ])("fails with %s", async (cause) => {
    expect((await readings({ ending: "failed", cause })).at(-1).error.category).toBe(cause);
  });
});
