import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";
import { newSecret } from "@/lib/forwarding/sign";
import { writePrivateFile } from "@/lib/runtime/private-file";

const stateSchema = z.object({
  cursor: z.string().nullable(),
  /** What the app has taken from the page after `cursor`, since a cursor moves a page at a time. */
  taken: z.array(z.string()),
  secret: z.string(),
});

type ListenState = z.infer<typeof stateSchema>;

export function loadState(file: string): ListenState {
  if (!existsSync(file)) return { cursor: null, taken: [], secret: newSecret() };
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
