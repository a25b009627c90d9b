import type { Readable } from "node:stream";
import { processWide } from "@/lib/common/process-wide";

/** Keys under this are Landfall's own. No source's slug can start so. */
export const OWN_FOLDER = "_landfall";

/** Both ends are included. */
interface ByteRange {
  start: number;
  end: number;
}

/** Where files are kept. A key is a path with slashes, the same in every kind of store. */
export interface Store {
  /** As the setting spells it. */
  name: string;
  /** Once this resolves the bytes are durable. Until then, and if `body` throws, the key is as it was. */
  write(key: string, body: Iterable<Buffer> | AsyncIterable<Buffer>, contentType: string): Promise<void>;
  /** Null if there is no such key, or if `bytes` is given and the whole has another size. */
  read(key: string, wanted?: { range?: ByteRange; bytes?: number }): Promise<Readable | null>;
  size(key: string): Promise<number | null>;
  remove(key: string): Promise<void>;
  /** Drops what killed processes left of their writes under a top folder. One that is under way there fails. */
  clearUnfinished(folder: string): Promise<void>;
  /** Absent for a store with no limit that Landfall can see. */
  space?(): { free: number; total: number };
}

/** The server opens the store, which keeps its libraries out of Next's bundles. */
export const inUse = processWide(
  "file-store",
  (): {
    store?: Store;
    /** The last check found it to be the one that the database describes. */
    isSeen?: boolean;
    /** Why nothing can be copied into it. */
    trouble?: string | null;
  } => ({}),
);

export const seenStore = () => (inUse.isSeen ? inUse.store : undefined);
