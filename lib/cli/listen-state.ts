import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { settings } from "@/lib/common/settings";
import { newSecret } from "@/lib/forwarding/sign";
import { writePrivateFile } from "@/lib/runtime/private-file";

const stateSchema = z.object({
  cursor: z.string().nullable(),
  /** What the app has taken from the page after `cursor`, since a cursor moves a page at a time. */
  taken: z.array(z.string()),
  secret: z.string(),
  /** The options that chose among the events, as they would be typed. */
  filters: z.string().default(""),
  /** Nothing that came before this time is still to be sent. While there is no cursor, it is where to start. */
  readUntil: z.iso.datetime().optional(),
});

export type ListenState = z.infer<typeof stateSchema>;

export function stateFileOf(origin: string, options: { forwardTo: string; cursorFile?: string }): string {
  const pair = createHash("sha256").update(`${origin} ${options.forwardTo}`).digest("hex").slice(0, 16);
  return options.cursorFile ?? join(settings().dataDir, "listen", `${pair}.json`);
}

/** The first call makes the file, so that `listen` and `replay` agree on the secret whichever runs first. */
export function loadState(file: string): ListenState {
  if (!existsSync(file)) saveState(file, { cursor: null, taken: [], secret: newSecret(), filters: "" });
  try {
    return stateSchema.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch {
    throw new Error(`${file} is not a cursor file of \`landfall listen\`. Name another with --cursor-file.`);
  }
}

export function saveState(file: string, state: ListenState): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writePrivateFile(file, JSON.stringify(state));
}
