import { readFileSync } from "node:fs";

/** `npm run faults` runs the long form; `npm test` runs the short one. */
export const LONG = process.env.FAULTS === "long";
export const SEED = Number(process.env.FAULTS_SEED ?? 20270102);
export const TIME_LIMIT_MS = (LONG ? 30 : 4) * 60_000;

export const MiB = 2 ** 20;

/** The most memory that the process has held, in bytes. */
export function peakMemory(pid: number): number {
  return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]) * 1024;
}
