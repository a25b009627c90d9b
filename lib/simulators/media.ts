import { createHash } from "node:crypto";
import { CLIP_BASE64 } from "./clip";
import { drawPicture } from "./picture";
import type { MediaKind, Reply, SimulatedJob } from "./types";

type Output = Pick<SimulatedJob, "id" | "media" | "picture">;

const SAMPLE_RATE = 8000;

export const MEDIA_TYPES: Record<MediaKind, { contentType: string; extension: string }> = {
  image: { contentType: "image/png", extension: "png" },
  video: { contentType: "video/mp4", extension: "mp4" },
  audio: { contentType: "audio/wav", extension: "wav" },
};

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

/** Many jobs share each named picture, so it is drawn once. */
const namedPictures = new Map<string, Buffer>();

/** The job's output: a small real file, the same on every call. */
function mediaOf({ id, media, picture }: Output): Buffer {
  if (media === "video") return Buffer.from(CLIP_BASE64, "base64");
  if (media === "audio") return melody(createHash("sha256").update(id).digest());
  if (!picture) return drawPicture(id);
  const drawn = namedPictures.get(picture) ?? drawPicture(picture);
  namedPictures.set(picture, drawn);
  return drawn;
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

export function mediaReply(job: Output, range: string | undefined): Reply {
  return fileReply(mediaOf(job), MEDIA_TYPES[job.media].contentType, range);
}
