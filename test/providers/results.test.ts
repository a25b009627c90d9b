/** Replies in the shapes that the vendors document, served without the simulators. */
import { describe, expect, test } from "vitest";
import { providers } from "@/lib/providers/registry";
import { type Canned, read, useCannedReplies } from "./support";

const poll = useCannedReplies();

describe("fal", () => {
  const COMPLETED: Canned = [200, { status: "COMPLETED", request_id: "j1", metrics: { inference_time: 2 } }];
  const CRASH: Canned = [500, { detail: "Internal Server Error" }];
  const pollResult = (...results: Canned[]) => poll("fal", "request", COMPLETED, ...results);
  const webhook = (error: string, payload: unknown) =>
    read("fal", { request_id: "j1", gateway_request_id: "j1", status: "ERROR", error, payload });

  test.each<[Canned, object]>([
    [CRASH, { message: "Internal Server Error", category: "provider_error", retryable: true }],
    [
      [504, { detail: "Too slow", error_type: "request_timeout" }],
      { message: "Too slow", code: "request_timeout", category: "timeout", retryable: true },
    ],
    [
      [503, "", { "x-fal-error-type": "runner_disconnected" }],
      {
        message: "The model answered 503.",
        code: "runner_disconnected",
        category: "provider_error",
        retryable: true,
      },
    ],
  ])("a result of %j, read twice, fails the job", async (reply, error) => {
    const { event } = await pollResult(reply, reply);
    expect([event.outcome, event.dedupeKey, event.error]).toEqual(["failed", "j1#ERROR", error]);
  });

  test("a passing error decides nothing", async () => {
    const { event } = await pollResult(CRASH, [200, { video: { url: "https://cdn.test/v.mp4" } }]);
    expect(event).toMatchObject({ outcome: "completed", outputs: [{ kind: "video" }] });
    expect(await pollResult(CRASH, [502, { detail: "Bad Gateway" }])).toMatchObject({ finished: false });
  });

  test.each<[Canned, string]>([
    [[502, "<html>Bad Gateway</html>"], "unavailable"],
    [[403, { detail: "This key may not read results" }], "forbidden"],
    [[429, { detail: "Slow down" }], "rate_limited"],
    [[400, { detail: "Request is still in progress" }], "refused"],
  ])("%j is fal's own answer, and not the job's", async (reply, failure) => {
    expect(await pollResult(reply)).toMatchObject({ failure });
  });

  test("a model's plain 400 fails the job", async () => {
    const { event } = await pollResult([400, { detail: "No face found" }]);
    expect(event).toMatchObject({ outcome: "failed", error: { message: "No face found" } });
  });

  test("a result that has expired is said to be gone", async () => {
    expect(await pollResult([404, { detail: "Not found" }])).toMatchObject({
      failure: "not_found",
      message: expect.stringContaining("has finished, but fal no longer has its result"),
    });
  });

  test("499 is a cancellation, with one key for the poll and the webhook", async () => {
    const body = { detail: "Stopped by the client", error_type: "client_cancelled" };
    const events = [
      (await pollResult([499, body])).event,
      (await pollResult([499, ""])).event,
      (await poll("fal", null, [200, { status: "COMPLETED", error: "Stopped", ...body }], [404, {}])).event,
      webhook("Invalid status code: 499", null),
      webhook("Unexpected status code: 499", { detail: "Stopped" }),
      webhook("Stopped", body),
    ];
    for (const event of events) expect(event).toMatchObject({ outcome: "canceled", dedupeKey: "j1#ERROR" });
    expect(webhook("Invalid status code: 422", { detail: "Width 499 is odd" }).outcome).toBe("failed");
  });

  test("a failure in the status takes its cause from the result, where there still is one", async () => {
    const failed: Canned = [200, { status: "COMPLETED", error: "Refused", error_type: "bad_request" }];
    const detail = [{ loc: ["body", "prompt"], msg: "is required", type: "missing" }];
    const errorWith = async (result: Canned) => (await poll("fal", null, failed, result)).event.error;
    expect((await errorWith([422, { detail }])).message).toBe("Refused: prompt: is required");
    expect(await errorWith([404, {}])).toEqual({
      message: "Refused",
      code: "bad_request",
      category: "invalid_input",
      retryable: false,
    });
  });

  test("a webhook's error_type is the code", () => {
    const { error } = webhook("Invalid status code: 500", { detail: "Oops", error_type: "internal_error" });
    expect(error).toEqual({
      message: "Invalid status code: 500: Oops",
      code: "internal_error",
      category: "provider_error",
      retryable: true,
    });
  });

  test.each([
    [["body", "image_urls", 0], "image_urls[0]: is bad"],
    [["body", "loras", 1, "path"], "loras[1].path: is bad"],
    [["body"], "is bad"],
    [null, "is bad"],
  ])("the field at %j is named", (loc, message) => {
    expect(webhook("", { detail: [{ loc, msg: "is bad", type: "value_error" }] }).error.message).toBe(
      message,
    );
  });
});

describe.each(["openrouter", "openai"] as const)("a batch at %s", (name) => {
  const batch = async (status: string, completed: number, failed: number, more = {}) => {
    const request_counts = { total: 9, completed, failed };
    return (await poll(name, "batch", [200, { id: "j1", object: "batch", status, request_counts, ...more }]))
      .event;
  };

  test.each([
    [0, 9],
    [8, 1],
  ])("with %i requests done and %i failed is degraded", async (completed, failed) => {
    expect(await batch("completed", completed, failed)).toMatchObject({
      outcome: "completed",
      degraded: true,
      error: { message: `${failed} of 9 requests failed.`, code: "requests_failed" },
    });
  });

  test("with no failed request is clean, under the same key", async () => {
    const { dedupeKey } = await batch("completed", 0, 9);
    expect(await batch("completed", 9, 0)).toMatchObject({ degraded: false, error: null, dedupeKey });
  });

  test("that did not complete keeps its outcome and its own error", async () => {
    expect(await batch("expired", 4, 5)).toMatchObject({
      outcome: "expired",
      degraded: false,
      error: { message: "5 of 9 requests failed." },
    });
    expect((await batch("failed", 0, 9, { error: { message: "Bad line" } })).error.message).toBe("Bad line");
  });
});

test("an OpenAI batch's error file is named in its error, and is no output", async () => {
  const batch = { status: "completed", output_file_id: "file-ok", error_file_id: "file-bad" };
  const counted = { ...batch, request_counts: { total: 3, completed: 1, failed: 2 } };
  const { event } = await poll("openai", "batch", [200, counted]);
  expect(event.outputs.map(({ url }) => url)).toEqual([`${poll.url()}/v1/files/file-ok/content`]);
  expect(event.error.message).toBe("2 of 3 requests failed. Their errors are in file-bad.");
  expect((await poll("openai", "batch", [200, batch])).event.degraded).toBe(true);
});

test("an OpenAI response's images are inline outputs, and its text and unfinished images are none", async () => {
  const image = (content: string, output_format?: string) => ({
    type: "image_generation_call",
    result: btoa(content),
    output_format,
  });
  const output = [
    { type: "message", result: btoa("text") },
    image("one"),
    { type: "image_generation_call", status: "failed", result: null },
    image("two", "webp"),
    image("three", "svg+xml"),
    image("one"),
  ];
  const { event } = await poll("openai", "response", [200, { status: "completed", output }]);
  expect(event.outputs).toMatchObject([
    { url: null, kind: "image", contentType: "image/png", bytes: 3, inline: Buffer.from("one") },
    { contentType: "image/webp", inline: Buffer.from("two") },
    { contentType: "image/png", inline: Buffer.from("three") },
  ]);
});

describe("OpenRouter", () => {
  test.each([
    ["completed", null, 1],
    ["expired", [{ custom_id: "a" }], 1],
    ["failed", null, 0],
  ])("a batch that is %s with the results %j has %i outputs", async (status, results, count) => {
    const { event } = await poll("openrouter", "batch", [200, { id: "j1", status, results }]);
    const url = `${poll.url()}/api/v1/batches/j1`;
    expect(event.outputs).toMatchObject(Array(count).fill({ url, kind: "file", needsKey: true }));
  });

  test("the key goes with a batch's results, but not to another origin or to the rest of the API", () => {
    const connection = { apiUrl: poll.url(), apiKey: "test-key", settings: {} };
    const headersFor = (url: string) => providers.openrouter.api!.downloadHeaders!(connection, new URL(url));
    expect(headersFor(`${poll.url()}/api/v1/batches/j1`)).toEqual({ authorization: "Bearer test-key" });
    expect(headersFor("https://cdn.test/api/v1/batches/j1")).toBeNull();
    expect(headersFor(`${poll.url()}/api/v1/keys`)).toBeNull();
  });

  test.each([
    ["video", "completed", { cost: null }, false],
    ["video", "completed", undefined, false],
    ["batch", "completed", null, false],
    ["video", "failed", { cost: null }, false],
    ["video", "completed", { cost: 0 }, true],
    ["batch", "failed", null, true],
  ])("the cost of a %s that is %s with the usage %j is final: %s", async (kind, status, usage, costFinal) => {
    expect(await poll("openrouter", kind, [200, { id: "j1", status, usage }])).toMatchObject({ costFinal });
  });

  test("a batch ended at its finalized_at", async () => {
    const batch = { status: "completed", created_at: 1798870000, finalized_at: 1798876800 };
    expect((await poll("openrouter", "batch", [200, batch])).event.occurredAt).toEqual(
      new Date("2027-01-02T08:00:00Z"),
    );
  });

  test.each([
    ["completed", { cost: null }, true],
    ["completed", { cost: 0.3 }, false],
    ["failed", undefined, false],
  ])("a %s video's webhook with the usage %j calls for a poll: %s", (status, usage, wanted) => {
    const event = read("openrouter", { type: `video.generation.${status}`, data: { id: "j1", usage } });
    expect(providers.openrouter.api!.hasMoreDetails(event.kind, event)).toBe(wanted);
  });
});

describe("Sume", () => {
  const TERMINAL: Canned = [200, { data: { status: "COMPLETED", sume_status: "completed", terminal: true } }];

  test.each([
    [null, false],
    [{ status: "reserved", final: false }, false],
    [{ status: "captured", final: true, captured_usd_cents: 6 }, true],
  ])("with the usage summary %j, the cost is final: %s", async (usage_summary, costFinal) => {
    const record = { status: "completed", usage_summary };
    expect(await poll("sume", "job", TERMINAL, [200, { data: { job: record } }])).toMatchObject({
      costFinal,
    });
    expect(await poll("sume", "run", [200, { data: record }])).toMatchObject({ costFinal });
    const run = read("sume", { run_id: "run_1", outcome: "ok", payload: record });
    expect(providers.sume.api!.hasMoreDetails(run.kind, run)).toBe(!costFinal);
  });

  test("a receipt that has no usage summary at all is not waited on", async () => {
    expect(await poll("sume", "run", [200, { data: { outcome: "ok" } }])).toMatchObject({ costFinal: true });
  });
});

describe("Replicate", () => {
  const prediction = {
    id: "j1",
    status: "succeeded",
    completed_at: "2027-01-02T08:00:00Z",
    urls: { get: "https://api.replicate.com/v1/predictions/j1" },
  };
  const weights = "https://replicate.delivery/a/weights.tar";

  test("a success whose outputs were deleted is degraded, and says so", async () => {
    const removed = { ...prediction, output: null, data_removed: true };
    for (const event of [(await poll("replicate", null, [200, removed])).event, read("replicate", removed)]) {
      expect(event).toMatchObject({
        outcome: "completed",
        degraded: true,
        error: { code: "data_removed", message: expect.stringContaining("deleted") },
      });
    }
    expect(read("replicate", { ...removed, data_removed: false })).toMatchObject({ degraded: false });
    expect(read("replicate", { ...removed, status: "canceled" })).toMatchObject({ error: null });
  });

  test("a training with a prediction's URL is a training, whose files do not expire", async () => {
    const events = [
      (await poll("replicate", "training", [200, { ...prediction, output: weights }])).event,
      read("replicate", { ...prediction, output: { version: "acme/tuned:1a2b", weights } }),
    ];
    for (const event of events)
      expect(event).toMatchObject({ kind: "training", outputs: [{ expiresAt: null }] });
  });
});
