import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { cleanText } from "@/lib/common/text";
import { isValidJobId, progressKey, terminalKey } from "@/lib/providers/ids";
import { PROVIDER_NAMES, providers } from "@/lib/providers/registry";
import { readCost, readTime } from "@/lib/providers/shared/fields";
import { read, useSimulators } from "./support";

const simulators = useSimulators();

const hostileText = fc.string({
  unit: fc.constantFrom("a", "#", "@", "~", "-", "\0", "\ud83d", "\ude00", "é", " "),
});
const isStorable = (text: string) => text.isWellFormed() && !text.includes("\0");

function pathsIn(value: any): string[][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((rest) => [key, ...rest])]);
}

describe.each(PROVIDER_NAMES)("%s", (name) => {
  test.each(["completed", "failed", "canceled"] as const)("reads its own %s sample", (outcome) => {
    const body = providers[name].sample({ jobId: "a", outcome, at: new Date(), settings: {} });
    expect(read(name, body.toString())).toMatchObject({ jobId: "a", outcome });
  });

  test("any value in any field gives something that can be stored", () => {
    const bodies = providers[name].kinds.flatMap((kind) =>
      (["completed", "failed"] as const).map(
        (ending) => simulators[name].webhook(simulators[name].createJob({ kind, ending })).body,
      ),
    );
    const anyValue = fc.oneof(
      fc.jsonValue(),
      hostileText,
      hostileText.map((text) => text.repeat(900)),
      fc.double(),
    );
    fc.assert(
      fc.property(fc.constantFrom(...bodies), fc.nat(), anyValue, (bytes, pick, value) => {
        const body = JSON.parse(bytes.toString());
        const paths = pathsIn(body);
        const path = paths[pick % paths.length];
        path.slice(0, -1).reduce((parent, key) => parent[key], body)[path.at(-1)!] = value;
        const event = read(name, body);
        const names = [event.rawEvent, event.model, event.error?.code].filter(Boolean);
        const texts = [
          ...names,
          event.jobId,
          event.dedupeKey,
          event.error?.message,
          event.outputs?.[0]?.url,
        ].filter(Boolean);
        expect(texts.every(isStorable) && names.every((text) => text.length <= 200)).toBe(true);
        expect(event.costUsd ?? 0).toBeLessThan(1e9);
        expect(event.occurredAt?.getUTCFullYear() ?? 1970).toBeLessThan(10_000);
      }),
      { seed: 4, numRuns: 500 },
    );
  });
});

describe("Sume", () => {
  test("takes a job's outcome from event, never from status", () => {
    expect(read("sume", { event: "job.canceled", job_id: "j", status: "OK" })).toMatchObject({
      outcome: "canceled",
      dedupeKey: "j",
    });
    expect(read("sume", { event: "job.paused", job_id: "j", status: "OK", outcome: "ok" }).reason).toBe(
      "unknown_event",
    );
  });

  test("keys a run by its envelope, whatever its event is called", () => {
    const run = {
      event: "any.name",
      run_id: "r",
      status: "ERROR",
      outcome: "degraded",
      payload: { request_id: "req_x" },
    };
    expect(read("sume", run)).toMatchObject({
      kind: "run",
      dedupeKey: "r",
      outcome: "completed",
      degraded: true,
      overflow: false,
    });
    expect(read("sume", { ...run, request_id: "q" })).toMatchObject({ jobId: "r", dedupeKey: "q" });
    expect(read("sume", { request_id: "q", outcome: "error", payload: null })).toMatchObject({
      jobId: "q",
      outcome: "failed",
      overflow: true,
    });
    expect(read("sume", { ...run, status: "OK", outcome: undefined })).toMatchObject({
      reason: "unknown_event",
      jobId: "r",
    });
  });

  test("keeps only web links, and a job's null payload is no overflow", () => {
    const artifacts = [{ url: "javascript:alert(1)" }, null, { type: "video", url: "https://a.test/v" }];
    expect(read("sume", { event: "job.completed", job_id: "j", payload: { artifacts } }).outputs).toEqual([
      { url: "https://a.test/v", kind: "video", expiresAt: null, needsKey: false },
    ]);
    expect(read("sume", { event: "job.failed", job_id: "j", payload: null }).overflow).toBe(false);
  });
});

test("OpenRouter's key comes from the signed type, and only its own links need the API key", () => {
  const data = {
    id: "a-b",
    status: "failed",
    urls: ["https://cdn.test/a.mp4?token=x"],
    expires_at: 1798963200,
    unsigned_urls: ["/api/v1/videos/a-b/content?index=0", "https://storage.test/a.mp4"],
    usage: { cost: 0.32 },
  };
  const headers = { "x-openrouter-idempotency-key": "other-failed" };
  expect(read("openrouter", { type: "video.generation.completed", data }, {}, headers)).toMatchObject({
    dedupeKey: "a-b-completed",
    costUsd: 0.32,
    outputs: [
      {
        url: data.urls[0],
        expiresAt: "2027-01-03T08:00:00.000Z",
        needsKey: false,
        alternate: { url: "https://openrouter.ai/api/v1/videos/a-b/content?index=0", needsKey: true },
      },
      { url: "https://storage.test/a.mp4", needsKey: false },
    ],
  });
});

describe("Replicate", () => {
  test("keys progress by message, and an ending by status", () => {
    const keyOf = (status: string, id: string) =>
      read("replicate", { id: "p", status }, {}, { "webhook-id": id }).dedupeKey;
    expect(keyOf("processing", "m1")).not.toBe(keyOf("processing", "m2"));
    expect(keyOf("succeeded", "m1")).toBe(keyOf("succeeded", "m2"));
    expect(keyOf("processing", "succeeded")).not.toBe(keyOf("succeeded", "m1"));
  });

  test("finds links in any output, within bounds", () => {
    const outputsOf = (output: string) =>
      read(
        "replicate",
        `{"id":"p","status":"succeeded","completed_at":"2027-01-02T08:00:00Z","output":${output}}`,
      ).outputs;
    expect(
      outputsOf('{"text":"https://a.test is a site","files":["https://replicate.delivery/a.WAV"]}'),
    ).toEqual([
      {
        url: "https://replicate.delivery/a.WAV",
        kind: "audio",
        expiresAt: "2027-01-02T09:00:00.000Z",
        needsKey: false,
      },
    ]);
    expect(outputsOf("[".repeat(200_000) + "]".repeat(200_000))).toEqual([]);
    expect(
      outputsOf(JSON.stringify(Array.from({ length: 1500 }, (_, n) => `https://a.test/${n}`))),
    ).toHaveLength(1000);
  });
});

test("fal's payload error is degraded, and a failure's cause comes from its detail", () => {
  expect(
    read("fal", { request_id: "r", status: "OK", payload: null, payload_error: "Not JSON" }),
  ).toMatchObject({
    outcome: "completed",
    degraded: true,
    error: { message: "Not JSON" },
  });
  const detail = [
    { loc: ["body", "duration"], msg: "too long", type: "value_error", url: "https://docs.test" },
  ];
  expect(
    read("fal", {
      request_id: "r",
      gateway_request_id: "g",
      status: "ERROR",
      error: "Refused",
      payload: { detail },
    }),
  ).toMatchObject({
    jobId: "r",
    outputs: [],
    error: { message: "Refused: duration: too long", code: "value_error" },
  });
});

describe("Standard Webhooks", () => {
  const { settingsSchema, sample } = providers.standard;

  test("follows a mapping as a person types it, and then only the mapping", () => {
    const settings = settingsSchema.parse({
      jobIdField: " task.0.ref ",
      eventField: "state",
      modelField: "",
      outcomes: { " DONE ": "Completed", halted: "cancelled" },
    });
    expect(read("standard", { state: "DONE", task: [{ ref: 7 }] }, settings)).toMatchObject({
      jobId: "7",
      outcome: "completed",
    });
    for (const state of ["failed", "constructor"]) {
      expect(read("standard", { state, task: [{ ref: 7 }] }, settings).reason).toBe("unknown_event");
    }
    const body = sample({ jobId: "t", outcome: "canceled", at: new Date(), settings });
    expect(read("standard", body.toString(), settings)).toMatchObject({
      jobId: "t",
      rawEvent: "halted",
      outcome: "canceled",
    });
  });

  test("does not take an event's id for the job's", () => {
    expect(read("standard", { id: "evt", type: "a.completed", data: {} }).reason).toBe("missing_id");
  });

  test("keeps every digit of a numeric job id, and never a rounded one", () => {
    const withId = (id: string, rest = "") => read("standard", `{"id":${id},"status":"completed"${rest}}`);
    for (const id of ["7", "9007199254740992", "9007199254740993", "-123456789012345678901234567890"]) {
      expect(withId(id).jobId).toBe(id);
    }
    for (const id of ["1.5", "1e30", "9007199254740993.5"]) expect(withId(id).reason).toBe("invalid_id");
    const deep = `,"deep":${"[".repeat(100_000)}${"]".repeat(100_000)}`;
    expect(withId("9007199254740993", deep).reason).toBe("invalid_id");
  });

  test.each([
    { jobIdField: "$.data.id" },
    { jobIdField: "items[0]" },
    { outcomes: { a: "done" } },
    { jobId: "id" },
    { outcomes: { done: "" } },
    { outcomes: { done: "completed", " done": "failed" } },
  ])("refuses the settings %j", (settings) => expect(settingsSchema.safeParse(settings).success).toBe(false));

  test("a name with spaces around it reads as it is shown and mapped", () => {
    const settings = settingsSchema.parse({ outcomes: { "DONE ": "completed" } });
    expect(read("standard", { id: "j", type: "DONE " }, settings).outcome).toBe("completed");
  });
});

describe("fields", () => {
  test.each([
    "2027-01-02T08:00:00Z",
    "2027-01-02T08:00:00.000000Z",
    "2027-01-02T10:00:00+02:00",
    "2027-01-02 13:30:00 +0530",
    "2027-01-02 03:00:00-05",
    " 2027-01-02t08:00z ",
    "2027-01-02T08:00:00",
    1798876800,
    "1798876800",
    1798876800000,
  ])("%j is the same time", (value) => expect(readTime(value)).toEqual(new Date(1798876800000)));

  test.each([
    "soon",
    "01/02/2027",
    "2027-13-01T00:00:00Z",
    "2027-02-30T00:00:00Z",
    "1969-01-01T00:00:00Z",
    -1,
    1e30,
    {},
  ])("%j is no time", (value) => expect(readTime(value)).toBeNull());

  test("a cost is a plain amount", () => {
    expect([0, 0.5, " 0.5"].map((value) => readCost(value))).toEqual([0, 0.5, 0.5]);
    for (const value of ["", "1,5", "free", -1, 1e9, true, []]) expect(readCost(value)).toBeNull();
  });

  test("cleaned text can be stored at any cut", () =>
    fc.assert(
      fc.property(
        hostileText,
        fc.nat(10),
        (text, length) => isStorable(cleanText(text, length)) && cleanText(text, length).length <= length,
      ),
      { seed: 5 },
    ));

  test("an id's limit is in bytes", () => {
    expect(["é".repeat(256), "é".repeat(257), "😀", "..."].map(isValidJobId)).toEqual([
      true,
      false,
      true,
      true,
    ]);
  });

  test("different events never share a key", () => {
    const events = fc.sample(fc.tuple(fc.boolean(), hostileText.filter(isValidJobId), hostileText), {
      seed: 6,
      numRuns: 3000,
    });
    const keys = events.map(([terminal, id, part]) => (terminal ? terminalKey : progressKey)(id, part));
    expect(new Set(keys).size).toBe(new Set(events.map((event) => JSON.stringify(event))).size);
    expect(keys.every(isStorable)).toBe(true);
  });
});
