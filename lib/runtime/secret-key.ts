import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const keyFileIn = (dataDir: string) => join(dataDir, "secret-key");

export function readKeyFile(dataDir: string): string | undefined {
  return existsSync(keyFileIn(dataDir)) ? readFileSync(keyFileIn(dataDir), "utf8").trim() : undefined;
}

/** On disk before anything is encrypted with it, and never half written. */
export function writeKeyFile(dataDir: string, key = randomBytes(32).toString("hex")): string {
  const draft = `${keyFileIn(dataDir)}.new`;
  writeFileSync(draft, `${key}\n`, { mode: 0o600, flush: true });
  renameSync(draft, keyFileIn(dataDir));
  return key;
}
