import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writePrivateFile } from "./private-file";

export const keyFileIn = (dataDir: string) => join(dataDir, "secret-key");

export function readKeyFile(dataDir: string): string | undefined {
  return existsSync(keyFileIn(dataDir)) ? readFileSync(keyFileIn(dataDir), "utf8").trim() : undefined;
}

export function writeKeyFile(dataDir: string, key = randomBytes(32).toString("hex")): string {
  writePrivateFile(keyFileIn(dataDir), `${key}\n`);
  return key;
}
