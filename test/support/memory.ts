import { readFileSync } from "node:fs";

export const MiB = 2 ** 20;

const statusBytes = (pid: number, field: string) =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024;

export const residentMemory = (pid: number) => statusBytes(pid, "VmRSS");

/** The most memory that the process has held. */
export const peakMemory = (pid: number) => statusBytes(pid, "VmHWM");
