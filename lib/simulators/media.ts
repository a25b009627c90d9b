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

/** A sun over three ranges of hills, in colours that the seed picks. */
function landscape(seed: Buffer): Buffer {
  const random = (index: number) => seed.readUInt8(index) / 255;
  const sky = [40 + 70 * random(0), 50 + 80 * random(1), 120 + 100 * random(2)];
  const glow = [255, 150 + 70 * random(3), 100 + 90 * random(4)];
  const sunX = WIDTH * (0.2 + 0.6 * random(5));
  const stride = 1 + WIDTH * 3;
  const rows = Buffer.alloc(stride * HEIGHT);
  for (let x = 0; x < WIDTH; x++) {
    const ridges = [0, 1, 2].map(
      (range) =>
        HEIGHT * (0.58 + 0.13 * range) +
        18 * Math.sin(x / (45 + 40 * random(6 + range)) + 6 * random(9 + range)),
    );
    for (let y = 0; y < HEIGHT; y++) {
      const range = ridges.findLastIndex((ridge) => y > ridge);
      const sun = Math.min(1, Math.max(0, 34 - Math.hypot(x - sunX, y - HEIGHT * 0.42)));
      const nearHorizon = Math.min(1, y / (HEIGHT * 0.65));
      sky.forEach((top, channel) => {
        const air = top + ((glow[channel] ?? 0) - top) * nearHorizon;
        rows[y * stride + 1 + x * 3 + channel] =
          range < 0 ? air + (250 - air) * sun : top * (0.8 - 0.24 * range);
      });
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
