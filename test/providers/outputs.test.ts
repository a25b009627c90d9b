import { hash } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { read } from "./support";

const SHA256 = "0123456789abcdef".repeat(4);

const sume = (...artifacts: object[]) =>
  read("sume", { event: "job.completed", job_id: "j", payload: { artifacts } }).outputs;
const replicate = (output: unknown) => read("replicate", { id: "p", status: "succeeded", output }).outputs;
const fal = (payload: unknown) => read("fal", { request_id: "r", status: "OK", payload }).outputs;
const openrouter = (links: object) =>
  read("openrouter", { type: "video.generation.completed", data: { id: "v", ...links } }).outputs;

test("Sume's posters are side files, and come after the results in their own order", () => {
  const outputs = sume(
    { url: "https://a.test/1.jpg", stage: "poster" },
    { url: "https://a.test/1.mp4", stage: "final" },
    { url: "https://a.test/2.jpg", stage: "poster" },
    { url: "https://a.test/2.mp4" },
  );
  expect(outputs.map(({ url, role }: any) => [url.slice(-5), role])).toEqual([
    ["1.mp4", undefined],
    ["2.mp4", undefined],
    ["1.jpg", "side"],
    ["2.jpg", "side"],
  ]);
});

test("a result that is listed twice is one output", () => {
  const [url, inline] = ["https://a.test/v.mp4", "data:image/png;base64,AAEC"];
  expect(sume({ url }, { url })).toHaveLength(1);
  expect(replicate({ first: url, all: [url, inline, inline] })).toHaveLength(2);
});

describe("what a copy is held to", () => {
  const url = "https://a.test/v";

  test.each([SHA256, SHA256.toUpperCase(), `sha256:${SHA256}`])("includes the checksum %s", (checksum) => {
    expect(
      sume({ url, size_bytes: 12, checksum_sha256: checksum, content_type: "Video/MP4; codecs=avc1" }),
    ).toMatchObject([{ kind: "video", contentType: "video/mp4", bytes: 12, sha256: SHA256 }]);
  });

  test.each([0, -1, 1.5, 1e300, "12 MB", null])("leaves out a size or checksum of %j", (value) => {
    expect(sume({ url, size_bytes: value, checksum_sha256: value })).toEqual([
      { url, kind: "file", expiresAt: null, needsKey: false },
    ]);
  });

  test("is not applied to another link in the same object", () => {
    const outputs = fal({ video: { url, file_size: 12, preview_url: "https://a.test/small" } });
    expect(outputs.map(({ bytes }: any) => bytes)).toEqual([12, undefined]);
  });
});

describe("OpenRouter's links", () => {
  const signed = (index: number) => `https://cdn.test/${index}.mp4`;
  const keyed = (index: number) => `https://openrouter.ai/api/v1/videos/v/content?index=${index}`;

  test("are paired by their place, also past one that is unusable", () => {
    const outputs = openrouter({
      urls: [signed(0), null, signed(2), signed(3)],
      unsigned_urls: [keyed(0), keyed(1), "https://storage.test/2.mp4"],
    });
    expect(outputs.map(({ url, needsKey, alternate }: any) => [url, needsKey, alternate])).toEqual([
      [signed(0), false, { url: keyed(0), needsKey: true }],
      [keyed(1), true, undefined],
      [signed(2), false, { url: "https://storage.test/2.mp4", needsKey: false }],
      [signed(3), false, undefined],
    ]);
  });

  test("count once towards the limit of 1,000, which Sume has too", () => {
    const places = [...Array(1001).keys()];
    const outputs = openrouter({ urls: places.map(signed), unsigned_urls: places.map(keyed) });
    expect([outputs.length, outputs.at(-1).alternate.url]).toEqual([1000, keyed(999)]);
    expect(sume(...places.map((index) => ({ url: signed(index) })))).toHaveLength(1000);
  });
});

describe("a data: URI", () => {
  const encodings: Record<string, (bytes: Buffer) => string> = {
    base64: (bytes) => `;base64,${bytes.toString("base64")}`,
    "base64 with a parameter": (bytes) => `;name=a.png;BASE64,${bytes.toString("base64")}`,
    "base64 in lines": (bytes) => `;base64,${bytes.toString("base64").replace(/.{76}/g, "$&\n")}`,
    "escaped base64": (bytes) => `;base64,${encodeURIComponent(bytes.toString("base64"))}`,
    "percent escapes": (bytes) => `,${bytes.toString("hex").replace(/../g, "%$&")}`,
  };

  test.each(Object.keys(encodings))("in %s gives back any bytes", (name) =>
    fc.assert(
      fc.property(fc.uint8Array({ minLength: 1, maxLength: 300, size: "max" }), (array) => {
        const inline = Buffer.from(array);
        const url = `data:image/PNG${encodings[name]!(inline)}`;
        const stated = { contentType: "image/png", bytes: inline.length, sha256: hash("sha256", inline) };
        const expected = [{ url: null, kind: "image", expiresAt: null, needsKey: false, ...stated, inline }];
        expect(replicate([url])).toEqual(expected);
        expect(fal({ images: [{ url, file_size: 1 }] })).toEqual(expected);
      }),
      { seed: 20270105, numRuns: 40 },
    ),
  );

  test("may be longer than a link", () => {
    const bytes = Buffer.alloc(3_000_000, "sound");
    const [output] = replicate(`data:audio/wav;base64,${bytes.toString("base64")}`);
    expect([output.kind, output.inline.equals(bytes)]).toEqual(["audio", true]);
  });

  test("may hold text as it is", () => {
    const svg = '<svg width="100%"><text>Zoë, 東京</text></svg>';
    expect(String(replicate(`data:image/svg+xml;utf8,${svg}`)[0].inline)).toBe(svg);
  });

  test.each([
    "data: 12, 13, 14",
    'data: {"type":"text/plain","n":1}',
    "data:,plain",
    "data:image/png",
    "data:image/png;base64,",
    "data:image/png;base64,AAEC is how an image is embedded.",
    "Embed it as data:image/png;base64,AAEC",
  ])("is not found in the text %j", (text) => {
    expect(replicate([text])).toEqual([]);
  });
});
