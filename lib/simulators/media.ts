import { createHash } from "node:crypto";
import { crc32, deflateSync } from "node:zlib";
import { CLIP_BASE64 } from "./clip";
import type { MediaKind, Reply, SimulatedJob } from "./types";

const WIDTH = 480;
const HEIGHT = 300;
const SAMPLE_RATE = 8000;

export const MEDIA_TYPES: Record<MediaKind, { contentType: string; extension: string }> = {
  image: { contentType: "image/png", extension: "png" },
  video: { contentType: "video/mp4", extension: "mp4" },
  audio: { contentType: "audio/wav", extension: "wav" },
};

function pngChunk(type: string, data: Buffer): Buffer {
  const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  chunk.writeUInt32BE(data.length);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return chunk;
}

/** The top of the sky, the horizon, the sun and the nearest ground. */
const PALETTES = [
  [0x3b4a9c, 0xffb07a, 0xfff6dc, 0x1b1f45],
  [0x4a9fe0, 0xdff3f7, 0xffffff, 0x1d5c3c],
  [0x0b1030, 0x3c5a96, 0xe8eeff, 0x070a1c],
  [0xf08a4b, 0xffe3a3, 0xfffbea, 0x8a3b1e],
  [0x9db8d9, 0xfbe4ec, 0xffffff, 0x4c6490],
  [0x14707a, 0xf6e7a8, 0xfffdf0, 0x0c3038],
  [0x5b2a7a, 0xff7e8a, 0xffe9b8, 0x24103a],
  [0xc9dcd2, 0xf7f1df, 0xe8664a, 0x2f4a43],
] as const;
const RANGES = 4;

const blend = (from: number, to: number, share: number) =>
  from + (to - from) * Math.min(1, Math.max(0, share));

/** A sun over ranges of hills or peaks, in colours and shapes that the seed picks. */
function landscape(seed: Buffer): Buffer {
  const random = (index: number) => seed.readUInt8(index) / 255;
  const palette = PALETTES[seed.readUInt8(0) % PALETTES.length] ?? PALETTES[0];
  const wave = random(1) < 0.5 ? Math.sin : (angle: number) => Math.asin(Math.sin(angle));
  const [sunX, sunY, sunRadius] = [
    WIDTH * (0.15 + 0.7 * random(2)),
    55 + 80 * random(3),
    18 + 30 * random(4),
  ];
  const ridgeOf = (range: number, x: number) => {
    const angle = x / (35 + 60 * random(6 + range)) + 6 * random(12 + range);
    return HEIGHT * (0.54 + 0.12 * range) + (8 + 18 * random(5)) * (wave(angle) + 0.3 * wave(2.7 * angle));
  };
  const stride = 1 + WIDTH * 3;
  const rows = Buffer.alloc(stride * HEIGHT);
  for (const channel of [0, 1, 2]) {
    const [top = 0, horizon = 0, sun = 0, ground = 0] = palette.map(
      (rgb) => (rgb >> (16 - 8 * channel)) & 255,
    );
    for (let x = 0; x < WIDTH; x++) {
      const at = 1 + x * 3 + channel;
      for (let y = 0; y < HEIGHT; y++) {
        const air = blend(top, horizon, y / (HEIGHT * 0.6));
        rows[y * stride + at] = blend(air, sun, sunRadius - Math.sqrt((x - sunX) ** 2 + (y - sunY) ** 2));
      }
      for (let range = 0; range < RANGES; range++) {
        const [ridge, shade] = [ridgeOf(range, x), blend(horizon, ground, (range + 2) / (RANGES + 1))];
        for (let y = Math.floor(ridge); y < HEIGHT; y++)
          rows[y * stride + at] = blend(rows[y * stride + at] ?? 0, shade, y + 1 - ridge);
      }
    }
  }
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
  header.writeUInt32BE(WIDTH, 0);
  header.writeUInt32BE(HEIGHT, 4);
  const chunks = [
    pngChunk("IHDR", header),
    pngChunk("IDAT", deflateSync(rows)),
    pngChunk("IEND", Buffer.alloc(0)),
  ];
  return Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n", "latin1"), ...chunks]);
}

/** Eight plucked notes of a pentatonic scale, as 8-bit mono. */
function melody(seed: Buffer): Buffer {
  const noteLength = SAMPLE_RATE / 4;
  const samples = Buffer.alloc(noteLength * 8);
  for (let index = 0; index < samples.length; index++) {
    const pitch = [262, 294, 330, 392, 440][seed.readUInt8(Math.floor(index / noteLength)) % 5] ?? 0;
    const fade = 1 - (index % noteLength) / noteLength;
    samples[index] = 128 + 40 * fade * Math.sin((2 * Math.PI * pitch * index) / SAMPLE_RATE);
  }
  const header = Buffer.from("RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0........\x01\0\x08\0data....", "latin1");
  header.writeUInt32LE(36 + samples.length, 4);
  header.writeUInt32LE(SAMPLE_RATE, 24);
  header.writeUInt32LE(SAMPLE_RATE, 28);
  header.writeUInt32LE(samples.length, 40);
  return Buffer.concat([header, samples]);
}

/** The job's output: a small real file, the same on every call. */
function mediaOf({ id, media }: Pick<SimulatedJob, "id" | "media">): Buffer {
  if (media === "video") return Buffer.from(CLIP_BASE64, "base64");
  const seed = createHash("sha256").update(id).digest();
  return media === "image" ? landscape(seed) : melody(seed);
}

export function fileReply(bytes: Buffer, contentType: string, range: string | undefined): Reply {
  const headers = { "content-type": contentType, "accept-ranges": "bytes" };
  const [, from, to] = /^bytes=(\d*)-(\d*)$/.exec(range ?? "") ?? [];
  if (!from && !to) return { headers, bytes };
  const start = from ? Number(from) : Math.max(0, bytes.length - Number(to));
  const end = from && to ? Math.min(Number(to), bytes.length - 1) : bytes.length - 1;
  if (start > end) return { status: 416, headers: { "content-range": `bytes */${bytes.length}` } };
  return {
    status: 206,
    headers: { ...headers, "content-range": `bytes ${start}-${end}/${bytes.length}` },
    bytes: bytes.subarray(start, end + 1),
  };
}

export function mediaReply(job: Pick<SimulatedJob, "id" | "media">, range: string | undefined): Reply {
  return fileReply(mediaOf(job), MEDIA_TYPES[job.media].contentType, range);
}
