import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ERROR_CATEGORIES, type ErrorCategory } from "@/lib/common/words";
import { classify } from "@/lib/providers/shared/classify";
import { read } from "./support";

const rows = (table: Partial<Record<ErrorCategory, string[]>>) =>
  Object.entries(table).flatMap(([category, texts]) => texts.map((text) => [text, category]));

test.each(
  rows({
    content_policy: [
      "content_policy_violation",
      "image_content_policy_violation",
      "content_filter",
      "moderation_blocked",
      "OutputVideoSensitiveContentDetected",
      "E005",
    ],
    invalid_input: [
      "generation_rejected",
      "invalid_prompt",
      "image_too_large",
      "empty_image_file",
      "failed_to_download_image",
      "file_download_error",
      "unsupported_audio_format",
      "greater_than_equal",
      "no_media_generated",
      "max_output_tokens",
      "INVALID-ARGUMENT",
      "422",
    ],
    rate_limited: [
      "rate_limited",
      "rate_limit_exceeded",
      "concurrent_requests_limit",
      "token_limit_exceeded",
      "429",
    ],
    billing: ["insufficient_funds", "insufficient_quota", "billing_hard_limit_reached", "402"],
    timeout: ["request_timeout", "startup_timeout", "batch_expired", "E6716", "data_removed", "504"],
    provider_error: [
      "server_error",
      "internal_error",
      "runner_disconnected",
      "downstream_service_error",
      "load_balancer_unavailable",
      "E1001",
      "PA",
      "503",
    ],
    unknown: ["canceled", "client_cancelled", "generation_failed", "link_expired", "499", "constructor"],
  }),
)("the code %s is %s", (code, category) => {
  expect(classify({ message: "It failed.", code })).toMatchObject({ message: "It failed.", code, category });
});

test.each(
  rows({
    content_policy: [
      "NSFW content detected. Try running it again, or try a different prompt.",
      "The request failed because the output video may contain sensitive information.",
      "Your request was rejected by the safety system.",
      "Invalid status code: 422: prompt: It contained material flagged by a content checker.",
    ],
    invalid_input: [
      "Input image unreadable",
      "The input could not be read.",
      "cannot identify image file '/tmp/input.png'",
      "width must be divisible by 8",
      "Failed to download the image at https://files.example.test/nsfw/timeout.png: HTTP 503",
      "Invalid status code: 422",
    ],
    rate_limited: ["Request was throttled.", "Too Many Requests", "HTTP 429"],
    billing: ["User is locked. Reason: Exhausted balance.", "You exceeded your current quota."],
    timeout: ["Prediction timed out", "Ran out of time", "The model answered 504."],
    provider_error: [
      "CUDA out of memory. Tried to allocate 500 MiB",
      "Service is currently unavailable due to high demand.",
      "Invalid status code: 500",
      "Response payload is not JSON serializable.",
    ],
    unknown: ["Stopped early", "Frame 429 of 500 has no room", "enable_safety_checker was ignored", "失败"],
  }),
)("the message %j is %s", (message, category) => {
  expect(classify({ message })?.category).toBe(category);
});

test.each([
  ["file_download_error", "The download timed out.", "invalid_input"],
  ["request_timeout", "The safety filter did not answer.", "timeout"],
  ["invalid_prompt", "Your prompt was flagged as violating our usage policy.", "content_policy"],
  ["400", "Not enough credits.", "billing"],
  ["500", "NSFW content detected.", "content_policy"],
  ["requests_failed", "3 of 9 requests failed. Their errors are in file-timeout.", "unknown"],
])("the code %s with the message %j is %s", (code, message, category) => {
  expect(classify({ message, code })?.category).toBe(category);
});

test.each([
  ["content_policy", false],
  ["invalid_input", false],
  ["billing", false],
  ["rate_limited", true],
  ["timeout", true],
  ["provider_error", true],
  ["unknown", undefined],
])("%s implies retryable: %s, unless the provider says otherwise", (category, implied) => {
  const error = { message: "It failed." };
  expect(classify(error, { reason: category })).toEqual({ ...error, category, retryable: implied });
  expect(classify(error, { reason: category, retryable: "no" })?.retryable).toBe(implied);
  expect(classify(error, { reason: category, retryable: !implied })?.retryable).toBe(!implied);
});

test("any error gets a category and keeps its words, and a second reading changes nothing", () => {
  const text = fc.string({ unit: "binary" });
  const flags = fc.record({ reason: fc.anything(), family: fc.anything(), retryable: fc.anything() });
  fc.assert(
    fc.property(fc.record({ message: text, code: text }), flags, (error, stated) => {
      const classified = classify(error, stated);
      expect(classified).toMatchObject(error);
      expect(ERROR_CATEGORIES).toContain(classified?.category);
      expect(classify(classified)).toEqual(classified);
    }),
    { seed: 20270106 },
  );
});

describe("in a provider's webhook", () => {
  const sume = (flags: object) =>
    read("sume", {
      event: "job.failed",
      job_id: "j1",
      error: { code: "generation_rejected", message: "It was not made.", ...flags },
    }).error;

  test("Sume's public reason tells refused content from a bad input, and its code stays", () => {
    expect(sume({ public_reason: "content_policy_rejected" })).toEqual({
      message: "It was not made.",
      code: "generation_rejected",
      category: "content_policy",
      retryable: false,
    });
    expect(sume({ public_reason: "generation_rejected" }).category).toBe("invalid_input");
    expect(sume({ code: "odd", category: "quota" }).category).toBe("billing");
    expect(sume({ code: "odd", retryable: true })).toMatchObject({ category: "unknown", retryable: true });
  });

  test("Replicate's code is taken from its message", () => {
    const error = "Director: unexpected error handling prediction (E6716)";
    expect(read("replicate", { id: "j1", status: "failed", error }).error).toEqual({
      message: error,
      code: "E6716",
      category: "timeout",
      retryable: true,
    });
  });

  test("fal's 422 is a bad input, whatever its validator calls it", () => {
    const detail = [{ loc: ["body", "timeout"], msg: "Input should be a number", type: "float_parsing" }];
    const body = {
      request_id: "j1",
      status: "ERROR",
      error: "Invalid status code: 422",
      payload: { detail },
    };
    expect(read("fal", body).error).toMatchObject({ code: "float_parsing", category: "invalid_input" });
  });

  test("an expired job timed out, whatever its message", () => {
    const body = { type: "video.generation.expired", data: { id: "j1", error: "It did not settle" } };
    expect(read("openrouter", body).error.category).toBe("timeout");
  });

  test("a standard sender may state the category and whether to retry", () => {
    const error = { message: "Invalid input", category: "billing", retryable: true };
    expect(read("standard", { type: "job.failed", data: { id: "j1", error } }).error).toEqual(error);
  });
});
