import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { z } from "zod";

/**
 * A backup is one gzip stream: the signature, then frames, each a 32-bit length and that many bytes. The first
 * frame is the manifest. Each table follows as frames of COPY text, ended by an empty frame.
 */
export const SIGNATURE = Buffer.from("landfall backup 1\n");

const LENGTH_BYTES = 4;

const manifestSchema = z.object({
  createdAt: z.iso.datetime(),
  /** Only a key that Landfall made itself. */
  secretKey: z.string().optional(),
  /** Tells whether a key is the right one. Backups of 0.1.0 lack it, and always hold the key. */
  keyCheck: z.string().optional(),
  migrations: z.array(z.string()),
  tables: z.array(z.object({ name: z.string(), columns: z.array(z.string()) })),
  sequences: z.array(z.object({ name: z.string(), value: z.string() })),
});

export type Manifest = z.infer<typeof manifestSchema>;

export function frame(content: Buffer = Buffer.alloc(0)): Buffer {
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32BE(content.length);
  return Buffer.concat([length, content]);
}

function unreadable(file: string, cause: string): Error {
  return new Error(`${file} is not a whole Landfall backup (${cause}). Nothing was changed.`);
}

async function* framesOf(file: string): AsyncGenerator<Buffer, undefined> {
  const content = pipeline(createReadStream(file), createGunzip({ chunkSize: 2 ** 18 }), () => {});
  let pending = Buffer.alloc(0);
  let signed = false;
  try {
    for await (const chunk of content) {
      pending = Buffer.concat([pending, chunk]);
      if (!signed) {
        if (!pending.subarray(0, SIGNATURE.length).equals(SIGNATURE)) throw new Error("unknown format");
        pending = pending.subarray(SIGNATURE.length);
        signed = true;
      }
      while (pending.length >= LENGTH_BYTES && pending.length >= LENGTH_BYTES + pending.readUInt32BE()) {
        const end = LENGTH_BYTES + pending.readUInt32BE();
        yield pending.subarray(LENGTH_BYTES, end);
        pending = pending.subarray(end);
      }
    }
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    throw syscall ? new Error(`Cannot read the backup: ${message}`) : unreadable(file, message);
  }
}

export type BackupReader = Awaited<ReturnType<typeof openBackup>>;

export async function openBackup(file: string) {
  const frames = framesOf(file);
  const nextFrame = async () => {
    const { value } = await frames.next();
    if (!value) throw unreadable(file, "it ends early");
    return value;
  };
  return {
    manifest: manifestSchema.parse(JSON.parse(String(await nextFrame()))),
    async *nextTable() {
      for (let rows = await nextFrame(); rows.length > 0; rows = await nextFrame()) yield rows;
    },
    /** gzip's checksum comes last, so a backup is known to be sound only after this. */
    async verifyEnd() {
      if (!(await frames.next()).done) throw unreadable(file, "it has more tables than it lists");
    },
  };
}
