import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { query, useDatabase } from "../support/database";

const database = useDatabase();

async function groupsOf(messages: (string | null)[]): Promise<string[]> {
  const rows = await query(
    database.url,
    "SELECT job_error_group(jsonb_build_object('message', message)) AS name FROM unnest($1::text[]) AS message",
    [messages],
  );
  return rows.map((row) => row.name);
}

test("sizes, limits, names and words are kept", async () => {
  const messages = [
    "Resolution 1080p is not supported",
    "Resolution 2160p is not supported",
    "Size 1024x1024 or 1792x1024x3 is not allowed for video_1920x1080",
    "Prompt exceeds 128000 tokens, file exceeds 104857600 bytes",
    "Model gpt-4o-mini-2024-07-18 or stable-diffusion-3.5-large is gone",
    "CUDAOutOfMemoryError in StableDiffusionXLImg2ImgPipeline: HTTPSConnectionPool, ContentPolicyViolation",
    "content_policy_violation: request_cancellation of job_configuration, maxOutputTokens, UNAUTHENTICATED",
    "Pixel format yuv420p10le, torch.bfloat16 and base64url are unsupported",
    "Échec de l'internationalisation, 请求失败",
  ];
  expect(await groupsOf(messages)).toEqual(messages);
});

test("ids are masked, with or without digits", async () => {
  const ids = [
    "req_7f3a9c01b2",
    "req_abcdefghij",
    "job_XkQpZrTwLmNb",
    "job_qwhzkrtplmnbvxsd",
    "764cabcf-b745-4b3e-ae38-1200304cf45b",
    "12345678-1234-4123-8123-123456789012",
    "ufawqhfynnddngldkgtslldrkq",
    "gm3qorzdhgbfurvjtvhg6dckhu",
    "gen-vid-1790000007-aBcDeFgHiJkLmNoPqRsT",
    "01J8ZK3V9Q7M2X4T6B8N0C5D1E",
    "kQzXwPbRtYvNmLcH",
    "deadbeefcafe",
    "1790000007123",
  ];
  expect(await groupsOf(ids.map((id) => `Failed (${id}).`))).toEqual(ids.map(() => "Failed (*)."));
});

test("nearly every random id is masked, even of letters alone", async () => {
  const ids = Array.from({ length: 500 }, (_, seed) =>
    createHash("sha512")
      .update(String(seed))
      .digest("base64")
      .replace(/[^a-z]/gi, "")
      .slice(0, 20),
  );
  const kept = (await groupsOf(ids)).filter((group) => group !== "*");
  expect(kept.length).toBeLessThan(5);
});

test("an error with no words has no group", async () => {
  expect(await groupsOf([null, "", " \n"])).toEqual([null, null, null]);
});
