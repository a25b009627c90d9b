import { renameSync, writeFileSync } from "node:fs";

/** Readable by its owner alone, on disk when this returns, and never half written. */
export function writePrivateFile(file: string, text: string): void {
  const draft = `${file}.new`;
  writeFileSync(draft, text, { mode: 0o600, flush: true });
  renameSync(draft, file);
}
